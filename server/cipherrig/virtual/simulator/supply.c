/* Records the chip's switching activity in each cycle of one trigger pulse. virtual/instruments/supply.py turns it
 * into a supply current. It costs nothing until an instrument arms it. */
#include <stdio.h>
#include <string.h>

#include <simavr/avr_ioport.h>

#include "board.h"

#define MOST_PULSE_CYCLES (1 << 26)
#define MOST_TOGGLES 31
/* A cycle is one printable character: '0', plus its toggles, plus IN_CALL from a call through its ret. */
#define IN_CALL 32

bool supply_armed;

static struct {
    enum { AWAITED, HIGH, OVER } state;
    bool pin;
    uint64_t registers[4];
    uint16_t opcode;
    unsigned outer_stack, last_stack;
    size_t length;
} pulse;
static char pulse_cycles[MOST_PULSE_CYCLES];

static void on_trigger_pin(avr_irq_t *irq, uint32_t level, void *unused)
{
    (void)irq, (void)unused;
    pulse.pin = level & 1;
}

void supply_arm(char port, int bit)
{
    /* simavr registers the same hook only once. */
    avr_irq_register_notify(avr_io_getirq(chip.avr, AVR_IOCTL_IOPORT_GETIRQ(port), bit), on_trigger_pin, NULL);
    memset(&pulse, 0, sizeof pulse);
    supply_armed = true;
}

/* The register bits that changed, and half of the bits in which this opcode differs from the last. */
static unsigned count_toggles(uint16_t opcode)
{
    uint64_t registers[4];
    unsigned toggles = __builtin_popcount(opcode ^ pulse.opcode) / 2;

    memcpy(registers, chip.avr->data, sizeof registers);
    for (int i = 0; i < 4; i++)
        if (registers[i] != pulse.registers[i])
            toggles += __builtin_popcountll(registers[i] ^ pulse.registers[i]);
    memcpy(pulse.registers, registers, sizeof registers);
    pulse.opcode = opcode;
    return toggles < MOST_TOGGLES ? toggles : MOST_TOGGLES;
}

/* Runs after the instruction at `pc`, whose toggles fall in its last cycle. */
void supply_step(uint32_t pc, unsigned cycles)
{
    if (pulse.state == AWAITED && !pulse.pin)
        return;
    unsigned toggles = count_toggles(*(uint16_t *)(chip.avr->flash + pc));
    unsigned stack = chip.avr->data[R_SPH] << 8 | chip.avr->data[R_SPL];

    if (pulse.state == AWAITED) {
        pulse.state = HIGH;
        pulse.outer_stack = stack;
    } else {
        char base = '0' + (stack != pulse.outer_stack || pulse.last_stack != pulse.outer_stack ? IN_CALL : 0);
        while (cycles-- && pulse.length < MOST_PULSE_CYCLES)
            pulse_cycles[pulse.length++] = base + (cycles ? 0 : toggles);
        if (!pulse.pin) {
            pulse.state = OVER;
            supply_armed = false;
        }
    }
    pulse.last_stack = stack;
}

/* Prints nothing until the pulse is over. */
void supply_print_pulse(void)
{
    if (pulse.state == OVER) {
        putchar(' ');
        fwrite(pulse_cycles, 1, pulse.length, stdout);
    }
}
