/* One row for each chip, from its datasheet. */
#include <string.h>

#include "board.h"

static uint32_t atmega128_clock_hz(const uint8_t *fuses, uint32_t crystal_hz)
{
    unsigned cksel = fuses[FUSE_LOW] & 0x0f;
    return cksel >= 1 && cksel <= 4 ? 1000000u << (cksel - 1) : crystal_hz;
}

/* With M103C programmed the stack lies outside RAM, and with WDTON the watchdog keeps resetting the chip. */
static bool atmega128_can_run(const uint8_t *fuses)
{
    return (fuses[FUSE_EXTENDED] & 0x03) == 0x03;
}

static const struct model models[] = {
    {
        .name = "atmega128",
        .signature = {0x1e, 0x97, 0x02},
        .factory_fuses = {0xe1, 0x99, 0xfd},
        .uarts = {{0x2c, 0x2b, 0x2a, 0x29, 0x90}, {0x9c, 0x9b, 0x9a, 0x99, 0x98}},
        .clock_hz = atmega128_clock_hz,
        .can_run = atmega128_can_run,
    },
};

const struct model *model_find(const char *name)
{
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        if (!strcmp(models[i].name, name))
            return &models[i];
    return NULL;
}
