/* A toy cipher with no security, to replace with yours. A round adds each byte's left neighbour to it, swaps its
 * nibbles and XORs a key byte in. Only cipher_setup and cipher_encrypt are required. */
#include <avr/pgmspace.h>

#include "cipherrig.h"

#define BLOCK_BYTES 8
#define ROUNDS 4

static uint8_t swap(uint8_t x)
{
    return x << 4 | x >> 4;
}

void cipher_setup(uint8_t *schedule, const uint8_t *key)
{
    for (uint8_t round = 0; round < ROUNDS; round++)
        for (uint8_t i = 0; i < BLOCK_BYTES; i++)
            *schedule++ = key[i] + round;
}

static inline __attribute__((always_inline)) void encrypt(uint8_t *block, const uint8_t *schedule, uint8_t in_flash)
{
    uint8_t left = block[BLOCK_BYTES - 1];

    for (uint8_t round = 0; round < ROUNDS; round++)
        for (uint8_t i = 0; i < BLOCK_BYTES; i++, schedule++)
            left = block[i] = swap(block[i] + left) ^ (in_flash ? pgm_read_byte(schedule) : *schedule);
}

void cipher_encrypt(uint8_t *block, const uint8_t *schedule)
{
    encrypt(block, schedule, 0);
}

/* For the ctr scenario, whose round keys are in flash. */
void cipher_encrypt_flash(uint8_t *block, const uint8_t *flash_schedule)
{
    encrypt(block, flash_schedule, 1);
}

void cipher_decrypt(uint8_t *block, const uint8_t *schedule)
{
    for (uint8_t step = ROUNDS * BLOCK_BYTES; step--;) {
        uint8_t i = step % BLOCK_BYTES;
        block[i] = swap(block[i] ^ schedule[step]) - block[(uint8_t)(i - 1) % BLOCK_BYTES];
    }
}
