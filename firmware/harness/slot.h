/* The implementations in flash, and guarded calls into the selected one. */
#ifndef SLOT_H
#define SLOT_H
#include "protocol.h"

extern const struct directory directory __asm__("__data_load_end"); /* in flash */
extern const struct slot *selected;                                 /* in flash; 0 if there is none */
extern struct call call;
extern struct outcome outcome;

/* Sets up a slot's static data. Returns an enum status. */
uint8_t slot_select(uint8_t index);

/* Carries out `call` and fills `outcome`. `trigger` is the mask of the pin to raise meanwhile. */
void slot_call(uint8_t trigger);

#endif
