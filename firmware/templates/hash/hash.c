/* A toy hash with no security, to replace with yours: four running sums, each of the one before. */
#include <string.h>

#include "cipherrig.h"

#define STATE_BYTES 4

/* The state holds junk before this. */
void hash_init(uint8_t *state)
{
    memset(state, 1, STATE_BYTES);
}

/* Is called any number of times, with any length, zero included. */
void hash_update(uint8_t *state, const uint8_t *message, uint16_t length)
{
    while (length--) {
        uint8_t carried = *message++;
        for (uint8_t i = 0; i < STATE_BYTES; i++)
            carried = state[i] += carried;
    }
}

void hash_final(uint8_t *state, uint8_t *digest)
{
    memcpy(digest, state, STATE_BYTES);
}
