/* The virtual board: a simavr chip behind two pseudo-terminals, one with an STK500v2 programmer and one with the
 * chip's UART. docs/reference/virtual-board.md lists what it models. */
#ifndef BOARD_H
#define BOARD_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <simavr/avr_ioport.h>
#include <simavr/sim_avr.h>

enum { FUSE_LOW, FUSE_HIGH, FUSE_EXTENDED, FUSES };
enum { CLOCK_SOURCES = 16, PORTS = 12 };

/* models.c: what simavr does not know about a chip. A fuse bit is a mask in all three bytes, the low one first. */
struct model {
    const char *name;
    uint8_t signature[3];
    uint8_t factory_fuses[FUSES];
    uint32_t halting_fuses, dividing_fuse, boot_fuse;
    uint32_t oscillators_hz[CLOCK_SOURCES]; /* by CKSEL; 0 for a clock from outside */
    uint8_t unused_pins[PORTS];             /* from port A on */
    bool lacks_multiplier;
    bool bootloader_speaks_v2;
    bool has_software_uart;
    uint8_t receive_bit, transmit_bit; /* of port B, for that */
};

const struct model *model_read(char *text);
uint32_t chip_clock_hz(void);
bool chip_can_run(void);
uint32_t chip_reset_address(void);
const avr_ioport_t *chip_port(char name);
unsigned chip_floating_pins(void);

/* faults.c: each is off at zero. Those that count, count down. */
extern struct faults {
    long silent_programmer; /* this many sign-ons, and what follows them, go unanswered */
    long no_target;         /* this many attempts to enter programming mode fail */
    long wrong_chip;
    long bad_cell;    /* bit 0 of the flash byte at this address less one takes the wrong value */
    long unplug;      /* the programmer vanishes at this page write */
    long lose_in;     /* this byte to the chip is lost */
    long corrupt_in;  /* this byte to the chip is corrupted */
    long lose_out;    /* this byte from the chip is lost */
    long corrupt_out; /* this byte from the chip is corrupted */
    long cut_link;
    long garbled_bootloader; /* it answers as one at another baud rate would */
    long factory_bootloader; /* the Mega's of 2011, which three exclamation marks in a row stop */
    long brown_out; /* the supply dips at this byte to the chip */
} faults;

bool fault_set(const char *name, long value);
bool fault_now(long *countdown);
bool fault_still(long *remaining);

/* pty.c */
struct pty {
    int master, slave;
};

void pty_adopt(struct pty *pty, int master, int slave);
void pty_close(struct pty *pty);
void pty_write(const struct pty *pty, const uint8_t *bytes, size_t count);
unsigned pty_baud(const struct pty *pty);

/* chip.c */
extern struct chip {
    const struct model *model;
    avr_t *avr;
    uint8_t fuses[FUSES];
    uint32_t crystal_hz;
    bool held_in_reset, unpowered;
    bool waiting; /* for a byte that has not come, so running on would only burn the host's processor */
} chip;

void chip_open(const char *flash_file);
void chip_reset(avr_regbit_t cause);
bool chip_is_busy(void);
void chip_take_over(uint16_t address, avr_io_read_t read, avr_io_write_t write);

/* core.c */
void core_open(void);
void core_forget_stretches(void); /* whenever the flash or the code under test changes */
void chip_run(unsigned steps);

/* programmer.c */
extern struct pty programmer_pty;
extern unsigned long programmer_erases;
void programmer_serve(void);
void programmer_print_answer(const char *hex);
void programmer_feed(const struct pty *port, const uint8_t *bytes, size_t count);
void flash_program(uint32_t start, const uint8_t *bytes, size_t count, bool erase_first);

/* bootloader.c */
extern int bootloader_opens; /* readable when the port has been opened; -1 with no bootloader */
void bootloader_attach(void);
void bootloader_port_opened(void);
void bootloader_hand_over(avr_regbit_t cause);
bool bootloader_has_port(void);
bool bootloader_takes(const uint8_t *bytes, size_t count);

/* uart.c */
extern struct pty uart_pty;
void uart_attach(int number);
void uart_reset(void);
bool uart_has_room(void);
void uart_receive(void);
void uart_flush(void);
bool uart_poll(void); /* whether a byte is there; asking in vain for long enough puts the board to sleep */
bool uart_take(uint8_t *byte);
void uart_put(uint8_t byte);

/* soft_uart.c */
void soft_uart_attach(void);
void soft_uart_reset(void);

/* supply.c */
extern bool supply_armed;
void supply_arm(char port, int bit, bool counts_memory);
long supply_pulse_cycles(void);
void supply_step(uint32_t pc, unsigned cycles);
void supply_print_pulse(void);

/* bus.c */
void bus_start(void);
unsigned bus_toggles(const uint16_t *code);

/* audit.c */
extern bool auditing;
bool audit_obey(const char *line);
void audit_step(void);
void audit_print_findings(void);

/* monitor.c */
extern struct monitor {
    uint32_t code_start, code_bytes;
    bool inside;
} monitor;

void monitor_open(int summary_file);
void monitor_start(char *numbers);
bool monitor_needs(uint16_t opcode);
void monitor_before(uint32_t pc);
void monitor_cross(uint32_t from);
void monitor_note_stop(const char *kind, uint32_t pc);
void monitor_print(void);

/* watch.c: the simulator's own count of a routine, for tests and the profiler. */
extern bool watching;
void watch_start(uint32_t byte_address);
void watch_step(uint32_t pc, unsigned cycles);
void watch_print_calls(void);
void watch_print_spans(void);
void watch_print_profile(void);

#endif
