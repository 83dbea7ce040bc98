/* Reads from RAM or flash, for C that also builds on machines with one address space. */
#ifndef CIPHERRIG_PORTABLE_MEMORY_H
#define CIPHERRIG_PORTABLE_MEMORY_H

#include <stdint.h>
#include <string.h>

#ifdef __AVR__
#include <avr/pgmspace.h>
#define IN_FLASH PROGMEM
#define flash_byte(address) pgm_read_byte(address)
#define flash_copy memcpy_P
#else
#define IN_FLASH
#define flash_byte(address) (*(address))
#define flash_copy memcpy
#endif

/* A function that takes a `memory` is inlined, so that the choice is made while compiling. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* For a struct that lies over the caller's unaligned bytes. */
#define OVER_BYTES __attribute__((packed, may_alias))

typedef enum { FROM_RAM, FROM_FLASH } memory;

ALWAYS_INLINE uint8_t read_byte(const uint8_t *address, memory from)
{
    return from == FROM_FLASH ? flash_byte(address) : *address;
}

ALWAYS_INLINE void xor_bytes(uint8_t *target, const uint8_t *source, uint8_t count, memory from)
{
    while (count--)
        *target++ ^= read_byte(source++, from);
}

#endif
