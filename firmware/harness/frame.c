#include "frame.h"

#include "link.h"
#include "protocol.h"

struct frame frame;

static uint8_t crc_step(uint8_t crc, uint8_t byte)
{
    crc ^= byte;
    for (uint8_t bit = 8; bit; bit--)
        crc = crc & 0x80 ? (crc << 1) ^ 0x4d : crc << 1;
    return crc;
}

uint8_t frame_receive(void)
{
    uint8_t count = 0, crc = 0, until_zero, byte;

    /* Clients send lone zeros to resynchronise. */
    while (!(until_zero = link_read()))
        ;
    while ((byte = link_read())) {
        if (!--until_zero) {
            until_zero = byte;
            byte = 0;
        }
        if (count < sizeof frame)
            ((uint8_t *)&frame)[count] = byte;
        if (count <= sizeof frame)
            count++;
    }
    if (until_zero != 1)
        return STATUS_STRAY_ZERO;
    if (count > sizeof frame || count != frame.length + 4)
        return STATUS_BAD_LENGTH;
    /* Only now: at a slow clock there is no time for it between two bytes. */
    for (uint8_t *next = &frame.command; count; count--)
        crc = crc_step(crc, *next++);
    return crc ? STATUS_BAD_CRC : STATUS_OK;
}

void frame_send(uint8_t command, uint8_t length)
{
    uint8_t *next = &frame.subcommand, *end = frame.data + length, crc = 0;

    frame.subcommand = command;
    frame.length = length;
    for (uint8_t *byte = next; byte < end; byte++)
        crc = crc_step(crc, *byte);
    *end++ = crc;
    do {
        uint8_t run = 0;
        while (next + run < end && next[run])
            run++;
        link_write(run + 1);
        while (run--)
            link_write(*next++);
    } while (next++ < end);
    link_write(0);
}
