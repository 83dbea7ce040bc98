/* Usage: board MODEL CRYSTAL_HZ UART FLASH_FILE LOW_FUSE HIGH_FUSE EXTENDED_FUSE SUMMARY MASTER SLAVE MASTER SLAVE
 *
 * The last five are descriptors: of the monitor's shared memory, the programmer's pseudo-terminal and the UART's. The
 * parent opens them, so that a board in a sandbox needs no /dev/pts. It prints "ok", answers each line of standard input
 * with one line, and exits when that input closes, so that it never outlives its parent. */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "board.h"

#define STEPS_BETWEEN_POLLS 20000

/* An instrument may give the chip its clock or its supply. */
static void feed_chip(uint32_t crystal_hz, bool unpowered)
{
    bool could_run = chip_can_run();

    chip.crystal_hz = crystal_hz;
    chip.unpowered = unpowered;
    if (chip_can_run() != could_run)
        chip_reset(chip.avr->reset_flags.porf);
}

static void obey(char *line)
{
    char name[32];
    long value;

    if (sscanf(line, "fault %31s %ld", name, &value) == 2) {
        fputs(fault_set(name, value) ? "ok" : "unknown", stdout);
    } else if (sscanf(line, "watch %ld", &value) == 1) {
        watch_start(value);
        fputs("ok", stdout);
    } else if (sscanf(line, "supply %1s %ld", name, &value) == 2) {
        supply_arm(name[0], value, strstr(line, " memory"));
        fputs("ok", stdout);
    } else if (!strcmp(line, "audit findings")) {
        fputs("ok", stdout);
        audit_print_findings();
    } else if (!strncmp(line, "audit ", 6)) {
        fputs(audit_obey(line + 6) ? "ok" : "unknown", stdout);
    } else if (!strcmp(line, "spans")) {
        fputs("ok", stdout);
        watch_print_spans();
    } else if (!strncmp(line, "monitor ", 8)) {
        monitor_start(line + 8);
        fputs("ok", stdout);
    } else if (!strcmp(line, "inspect")) {
        fputs("ok", stdout);
        monitor_print();
    } else if (!strcmp(line, "pulse")) {
        fputs("ok", stdout);
        supply_print_pulse();
    } else if (!strcmp(line, "calls")) {
        fputs("ok", stdout);
        watch_print_calls();
    } else if (!strcmp(line, "profile")) {
        fputs("ok", stdout);
        watch_print_profile();
    } else if (!strcmp(line, "bootloader")) {
        bootloader_attach();
        fputs("ok", stdout);
    } else if (!strncmp(line, "isp ", 4)) {
        fputs("ok", stdout);
        programmer_print_answer(line + 4);
    } else if (sscanf(line, "clock %ld", &value) == 1) {
        feed_chip(value, chip.unpowered);
        fputs("ok", stdout);
    } else if (sscanf(line, "power %ld", &value) == 1) {
        feed_chip(chip.crystal_hz, !value);
        fputs("ok", stdout);
    } else if (!strcmp(line, "floating")) {
        printf("ok %u", chip_floating_pins());
    } else if (!strcmp(line, "erases")) {
        printf("ok %lu", programmer_erases);
    } else if (!strcmp(line, "power_cycle")) {
        chip.held_in_reset = false;
        chip_reset(chip.avr->reset_flags.porf);
        fputs("ok", stdout);
    } else {
        fputs("unknown", stdout);
    }
    putchar('\n');
    fflush(stdout);
}

static void read_control(void)
{
    static char line[1024];
    static size_t length;
    char bytes[sizeof line];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);

    if (count <= 0)
        exit(0);
    for (char *byte = bytes; count--; byte++) {
        if (*byte == '\n') {
            line[length] = 0;
            length = 0;
            obey(line);
        } else if (length < sizeof line - 1) {
            line[length++] = *byte;
        }
    }
}

int main(int count, char **arguments)
{
    if (count != 10 + FUSES || !(chip.model = model_read(arguments[1])))
        errx(2, "usage: board MODEL CRYSTAL_HZ UART FLASH_FILE LOW_FUSE HIGH_FUSE EXTENDED_FUSE DESCRIPTOR...");
    /* Ctrl-C reaches the whole process group, and the parent decides when its board ends. */
    signal(SIGINT, SIG_IGN);
    chip.crystal_hz = strtoul(arguments[2], NULL, 0);
    for (int i = 0; i < FUSES; i++)
        chip.fuses[i] = strtoul(arguments[5 + i], NULL, 0);
    chip_open(arguments[4]);
    char **descriptors = arguments + 5 + FUSES;
    monitor_open(atoi(descriptors[0]));
    pty_adopt(&programmer_pty, atoi(descriptors[1]), atoi(descriptors[2]));
    pty_adopt(&uart_pty, atoi(descriptors[3]), atoi(descriptors[4]));
    uart_attach(atoi(arguments[3]));
    chip_reset(chip.avr->reset_flags.porf);
    puts("ok");
    fflush(stdout);

    for (;;) {
        struct pollfd sources[] = {
            {.fd = STDIN_FILENO, .events = POLLIN},
            {.fd = programmer_pty.master, .events = POLLIN},
            {.fd = uart_has_room() ? uart_pty.master : -1, .events = POLLIN},
            {.fd = bootloader_opens, .events = POLLIN},
        };
        poll(sources, sizeof sources / sizeof *sources, chip_is_busy() ? 0 : -1);
        if (sources[0].revents)
            read_control();
        if (sources[1].revents)
            programmer_serve();
        if (sources[3].revents)
            bootloader_port_opened();
        if (sources[2].revents)
            uart_receive();
        chip_run(STEPS_BETWEEN_POLLS);
        uart_flush();
    }
}
