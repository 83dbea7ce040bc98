/* The state, hash_update and padding of a hash that compresses whole blocks. Define CHAIN_BYTES and BLOCK_BYTES
 * (a power of two) first, and compress() afterwards. A message must be shorter than 4 GiB.
 */
#include "cipherrig.h"
#include "portable/memory.h"

typedef struct OVER_BYTES {
    uint8_t chain[CHAIN_BYTES];
    uint8_t block[BLOCK_BYTES];
    uint32_t length_bytes;
} hash_state;

/* May overwrite the block. */
static void compress(uint8_t *chain, uint8_t *block);

static void absorb(hash_state *s, uint8_t byte)
{
    s->block[s->length_bytes++ % BLOCK_BYTES] = byte;
    if (s->length_bytes % BLOCK_BYTES == 0)
        compress(s->chain, s->block);
}

void hash_update(uint8_t *state, const uint8_t *message, uint16_t length)
{
    while (length--)
        absorb((hash_state *)state, *message++);
}

/* Appends 0x80, zeros, and `count` as a big-endian field of `field_bytes` bytes (8 or more) that ends a block. */
static void pad(hash_state *s, uint64_t count, uint8_t field_bytes)
{
    absorb(s, 0x80);
    while ((s->length_bytes + field_bytes) % BLOCK_BYTES != 0)
        absorb(s, 0);
    while (field_bytes--)
        absorb(s, field_bytes < 8 ? count >> 8 * field_bytes : 0);
}
