/* Some folders include this for their debugging output, which is never compiled here. */
#include "cipher.h"
