/* Makes both entry points for encryption from encrypt_block(block, schedule, from). Include it after that. */

void cipher_encrypt(uint8_t *block, const uint8_t *schedule)
{
    encrypt_block(block, schedule, FROM_RAM);
}

void cipher_encrypt_flash(uint8_t *block, const uint8_t *flash_schedule)
{
    encrypt_block(block, flash_schedule, FROM_FLASH);
}
