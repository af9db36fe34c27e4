/* Gives the fuzz target of the decoder every opcode, under each kind of prefix and addressing, and
 * prints how many the decoder took. The target aborts if Zydis disagrees. */
#include "hook/patching/decode.h"

#include <stdio.h>
#include <string.h>

#include "common/base/count.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const prefixes[] = {"",     "\x66", "\xf2",	   "\xf3",
				       "\x64", "\x48", "\x66\x48", "\x41"};
static const char *const escapes[] = {
	"",
	"\x0f",
	"\x0f\x38",
	"\x0f\x3a",
	"\xc5\xf8",
	"\xc5\xfd",
	"\xc5\xfb",
	"\xc4\xe1\xf9",
	"\xc4\xe2\x7d",
	"\xc4\xe3\x7d",
	"\x62\xf1\x7c\x48",
	"\x62\xf1\xfd\x48",
	"\x62\xf2\xfd\x48",
	"\x62\xf3\xfd\x48",
};
/* ModRM without its middle field, and the byte after it. */
static const uint8_t operands[][2] = {{0x00, 0x11}, {0x04, 0x24}, {0x04, 0x25},
				      {0x05, 0xf0}, {0x44, 0x25}, {0x45, 0x80},
				      {0x84, 0x24}, {0xc4, 0x25}, {0xc5, 0x01}};

static long try_opcodes(const char *prefix, const char *escape)
{
	long taken = 0;
	uint8_t code[32];
	size_t at = (size_t)snprintf((char *)code, sizeof code, "%s%s", prefix, escape);
	memset(code + at, 0x90, sizeof code - at);
	for (unsigned i = 0; i < 256 * 8 * COUNT(operands); i++) {
		const uint8_t *operand = operands[i / (256 * 8)];
		code[at] = i % 256;
		code[at + 1] = operand[0] | i / 256 % 8 << 3;
		code[at + 2] = operand[1];
		struct instruction instruction;
		taken += decode_instruction(code, sizeof code, &instruction);
		LLVMFuzzerTestOneInput(code, at + 12);
	}
	return taken;
}

int main(void)
{
	long taken = 0;
	for (size_t i = 0; i < COUNT(escapes); i++)
		for (size_t j = 0; j < (strlen(escapes[i]) < 2 ? COUNT(prefixes) : 1); j++)
			taken += try_opcodes(prefixes[j], escapes[i]);
	printf("%ld\n", taken);
	return 0;
}
