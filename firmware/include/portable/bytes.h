/* Operations on one byte. None branches on its value. */
#ifndef CIPHERRIG_PORTABLE_BYTES_H
#define CIPHERRIG_PORTABLE_BYTES_H

#include "portable/memory.h"

/* 0xff if bit 0 is set, otherwise 0. */
ALWAYS_INLINE uint8_t spread_bit(uint8_t x)
{
    return -(x & 1);
}

/* 2x in GF(256). `reduction` is the low byte of the field's polynomial. */
ALWAYS_INLINE uint8_t field_double(uint8_t x, uint8_t reduction)
{
    return (uint8_t)(x << 1) ^ (spread_bit(x >> 7) & reduction);
}

/* Both nibbles through a 16-entry S-box in flash. */
ALWAYS_INLINE uint8_t substitute_nibbles(uint8_t x, const uint8_t *sbox)
{
    return (uint8_t)(flash_byte(&sbox[x >> 4]) << 4) | flash_byte(&sbox[x & 15]);
}

#endif
