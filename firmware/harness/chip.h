/* Registers whose names differ between chips. The build defines TRIGGER_PORT, TRIGGER_DDR and TRIGGER_BIT. */
#ifndef CHIP_H
#define CHIP_H
#include <avr/io.h>

#ifdef MCUCSR
#define RESET_FLAGS MCUCSR
#else
#define RESET_FLAGS MCUSR
#endif

#ifdef ETIFR
#define TIMER3_FLAGS ETIFR
#else
#define TIMER3_FLAGS TIFR3
#endif

#endif
