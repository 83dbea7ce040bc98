/* SimpleSerial v2.1 frames: COBS, a closing zero, and CRC-8 with polynomial 0x4d. */
#ifndef FRAME_H
#define FRAME_H
#include <stdint.h>

/* One buffer serves both directions. A reply has no subcommand, so it starts one byte in. */
extern struct frame {
    uint8_t command;
    uint8_t subcommand;
    uint8_t length;
    uint8_t data[PAYLOAD_BYTES + 1]; /* and the CRC */
} frame;

/* Waits for a request, and returns its enum status. */
uint8_t frame_receive(void);

/* Sends the first `length` bytes of frame.data. */
void frame_send(uint8_t command, uint8_t length);

#endif
