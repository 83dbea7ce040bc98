/* Follows the code under test for what the chip cannot see of itself: how low its stack pointer goes, and the first
 * instruction that goes astray. It only takes notes, so the chip behaves as it would without it. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "board.h"

/* With interrupts off, assembly may keep scratch data this far below the stack pointer. */
#define BELOW_STACK_BYTES 256
/* Code that sets the stack pointer writes its second half within this many cycles of the first. */
#define HALF_WRITTEN_CYCLES 4
enum { WATCHDOG_ENABLES = 0x48 }; /* WDE and WDIE */
enum { UNOWNED, OWNED, FORBIDDEN };

struct monitor monitor;

static uint8_t owners[0x10000];
static unsigned stack_floor, stack_argument_bytes, watchdog;
static uint16_t entered_at;
static uint32_t watchdog_pc;
static unsigned written_halves;
static avr_cycle_count_t half_written_at;
static struct {
    const char *kind;
    uint32_t pc, address;
} incident;
/* The host shares this memory, so that it need not ask about a call that went well. Either side may clear the depth. */
static struct {
    uint16_t depth;    /* of the stack, below the return address */
    uint16_t has_more; /* for monitor_print to tell */
} *summary;

void monitor_open(int summary_file)
{
    if ((summary = mmap(NULL, sizeof *summary, PROT_READ | PROT_WRITE, MAP_SHARED, summary_file, 0)) == MAP_FAILED)
        err(1, "the monitor's summary");
    close(summary_file); /* Whoever could shrink the file could crash the host. */
}

static inline uint16_t pair(unsigned low)
{
    return chip.avr->data[low + 1] << 8 | chip.avr->data[low];
}

static void note(const char *kind, uint32_t pc, uint32_t address)
{
    if (!incident.kind)
        incident.kind = kind, incident.pc = pc, incident.address = address;
}

/* The numbers are: the start and the size of the code, the stack's floor, how many bytes of arguments may be on the
 * stack, and the watchdog's register. Then come pairs: an address and how many bytes there the code owns, or 0 for a
 * register that it must leave alone. */
void monitor_start(char *numbers)
{
    monitor.code_start = strtoul(numbers, &numbers, 0);
    monitor.code_bytes = strtoul(numbers, &numbers, 0);
    stack_floor = strtoul(numbers, &numbers, 0);
    stack_argument_bytes = strtoul(numbers, &numbers, 0);
    watchdog = strtoul(numbers, &numbers, 0);
    memset(owners, UNOWNED, sizeof owners);
    memset(owners, OWNED, chip.avr->ioend + 1);
    for (uint16_t address; (address = strtoul(numbers, &numbers, 0));) {
        uint16_t count = strtoul(numbers, &numbers, 0);
        owners[address] = FORBIDDEN;
        while (count--)
            owners[address++] = OWNED;
    }
    monitor.inside = false;
    core_forget_stretches();
    incident.kind = NULL;
    summary->depth = 0;
}

static void measure_depth(uint32_t pc)
{
    uint16_t now = entered_at - pair(R_SPL);

    /* A routine may pop its return address, and read its arguments that way. */
    if (now > summary->depth && (uint16_t)-now > chip.avr->address_size + stack_argument_bytes) {
        summary->depth = now;
        if (now + stack_floor > entered_at + 1u)
            note("stack", pc, now + chip.avr->address_size);
    }
}

/* Runs when the instruction at `from` has taken the program counter into the code or out of it. */
void monitor_cross(uint32_t from)
{
    static uint32_t return_address;
    uint32_t pc = chip.avr->pc;

    monitor.inside = !monitor.inside;
    if (monitor.inside) {
        entered_at = pair(R_SPL);
        return_address = from + 2; /* The harness calls with icall. */
        written_halves = 0;
    } else if (chip.avr->data[watchdog] & WATCHDOG_ENABLES) {
        note("watchdog", watchdog_pc, watchdog);
    } else if (pc != return_address) {
        note("jump", from, pc);
    }
    summary->has_more = monitor.inside || incident.kind;
}

static void check_store(uint32_t pc, uint16_t address)
{
    unsigned stack_pointer = pair(R_SPL), top = entered_at + chip.avr->address_size + stack_argument_bytes;
    bool is_stack = address >= stack_floor && address + BELOW_STACK_BYTES > (int)stack_pointer && address <= top;

    if (address == watchdog)
        watchdog_pc = pc;
    if (address == R_SPL || address == R_SPH) {
        written_halves |= address == R_SPL ? 1 : 2;
        half_written_at = chip.avr->cycle;
    } else if (owners[address] == FORBIDDEN) {
        note("register", pc, address);
    } else if (owners[address] == UNOWNED && !is_stack) {
        note("write", pc, address);
    }
}

/* Runs before an instruction that may write to memory or use the stack. */
void monitor_before(uint32_t pc)
{
    static uint32_t stack_pc;
    const uint16_t *code = (uint16_t *)(chip.avr->flash + pc), opcode = code[0];
    static const uint8_t pointers[16] = {[1] = R_ZL, R_ZL, [9] = R_YL, R_YL, [12] = R_XL, R_XL, R_XL};

    /* Between the writes of SPH and SPL the stack pointer means nothing. */
    if (written_halves == 3 || chip.avr->cycle > half_written_at + HALF_WRITTEN_CYCLES)
        written_halves = 0;
    if (!written_halves)
        measure_depth(stack_pc);
    if ((opcode & 0xf800) == 0xb800) { /* out */
        check_store(pc, 32 + ((opcode >> 5 & 0x30) | (opcode & 15)));
    } else if ((opcode & 0xd200) == 0x8200) { /* std */
        unsigned offset = (opcode >> 8 & 0x20) | (opcode >> 7 & 0x18) | (opcode & 7);
        check_store(pc, pair(opcode & 8 ? R_YL : R_ZL) + offset);
    } else if ((opcode & 0xfe0f) == 0x9200) { /* sts */
        check_store(pc, code[1]);
    } else if ((opcode & 0xfe00) == 0x9200 && pointers[opcode & 15]) { /* st */
        check_store(pc, pair(pointers[opcode & 15]) - ((opcode & 3) == 2));
    }
    stack_pc = pc;
}

bool monitor_needs(uint16_t opcode)
{
    return (opcode & 0xf800) == 0xb800     /* out */
           || (opcode & 0xd200) == 0x8200  /* std */
           || (opcode & 0xfe00) == 0x9200  /* sts, st, push */
           || (opcode & 0xfe0f) == 0x900f  /* pop */
           || (opcode & 0xf000) == 0xd000  /* rcall */
           || (opcode & 0xfe0e) == 0x940e  /* call */
           || (opcode & 0xffee) == 0x9508; /* ret, reti, icall, eicall */
}

void monitor_note_stop(const char *kind, uint32_t pc)
{
    if (monitor.inside)
        note(kind, pc, 0);
}

void monitor_print(void)
{
    monitor_note_stop("hang", chip.avr->pc);
    printf(" %u", summary->depth + chip.avr->address_size);
    if (incident.kind)
        printf(" %s %u %u", incident.kind, incident.pc, incident.address);
    incident.kind = NULL;
    summary->depth = 0;
}
