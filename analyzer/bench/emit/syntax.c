#include "bench/emit/syntax.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/call/call_text.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define TAB_WIDTH 8
#define LINE_WIDTH 96

static const char *keep(struct memstream *printed)
{
	char *text = memstream_close(printed);
	const char *kept = intern_text(text);
	free(text);
	return kept;
}

const char *emit_text(const char *format, ...)
{
	struct memstream text;
	va_list values;
	va_start(values, format);
	vfprintf(memstream_open(&text), format, values);
	va_end(values);
	return keep(&text);
}

int print_indent(FILE *out, int depth)
{
	for (int i = 0; i < depth; i++)
		fputc('\t', out);
	return depth * TAB_WIDTH;
}

void list_add(struct wrapped_list *list, const char *item)
{
	int width = (int)strlen(item);
	if (list->count++ > 0 && list->column + width > LINE_WIDTH) {
		fputs(",\n", list->out);
		list->column = print_indent(list->out, list->depth);
	} else if (list->count > 1) {
		list->column += fprintf(list->out, ", ");
	}
	list->column += fprintf(list->out, "%s", item);
}

const char *c_type(enum catalog_type type)
{
	switch (type) {
	case CATALOG_VOID:
		return "void";
	case CATALOG_I32:
	case CATALOG_ENUM:
	case CATALOG_HANDLE32:
		return "int";
	case CATALOG_I64:
		return "int64_t";
	case CATALOG_I8:
		return "int8_t";
	case CATALOG_I16:
		return "int16_t";
	case CATALOG_U8:
	case CATALOG_E5M2:
	case CATALOG_E4M3:
		return "uint8_t";
	case CATALOG_U16:
	case CATALOG_F16:
	case CATALOG_BF16:
		return "uint16_t";
	case CATALOG_U32:
		return "uint32_t";
	case CATALOG_U64:
		return "uint64_t";
	case CATALOG_CHAR:
	case CATALOG_STRING:
		return "char";
	case CATALOG_F32:
		return "float";
	case CATALOG_F64:
		return "double";
	case CATALOG_C32:
		return "float _Complex";
	case CATALOG_C64:
		return "double _Complex";
	default:
		return "void *";
	}
}

const char *real_literal(double real, bool single_precision)
{
	if (!isfinite(real))
		return emit_text("%s%s%s", single_precision ? "" : "(double)",
				 signbit(real) ? "-" : "", isnan(real) ? "NAN" : "INFINITY");
	struct short_text digits = real_text(real, single_precision);
	return emit_text("%s%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0",
			 single_precision ? "f" : "");
}

/* Question marks are escaped too, since they could form a trigraph. */
const char *string_literal(const char *text)
{
	struct memstream literal;
	fputc('"', memstream_open(&literal));
	for (; *text; text++) {
		uint8_t c = (uint8_t)*text;
		bool is_plain = c >= ' ' && c <= '~' && !strchr("\"\\?", c);
		fprintf(literal.stream, is_plain ? "%c" : "\\%03o", c);
	}
	fputc('"', literal.stream);
	return keep(&literal);
}
