/* Bytes to and from the host. Each kind of chip has one file that provides these. */
#ifndef LINK_H
#define LINK_H
#include <stdint.h>

void link_start(void);
uint8_t link_read(void);
void link_write(uint8_t byte);

#endif
