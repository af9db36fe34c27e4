/* What the catalog knows about repeating a GPU library's call: its objects, where its operands lie,
 * and who sizes its workspace. An element type is a value of cudaDataType. */
#ifndef DIAGTRACE_COMMON_CATALOG_DEVICE_RULES_H
#define DIAGTRACE_COMMON_CATALOG_DEVICE_RULES_H

#include "common/catalog/catalog.h"

/* In these, "our" means of the function that is being repeated. */
enum device_rule_kind {
	DEVICE_END,
	DEVICE_DEFAULT, /* `first` is the value of `arg` */
	DEVICE_OBJECT,	/* `arg` has the C type `text`, and the function `other` creates it */
	DEVICE_DESTROY, /* the function `other` destroys that object */
	/* Unless `arg` equals `first`, the function `other` sets it on the handle. */
	DEVICE_MODE,
	DEVICE_DESCRIPTORS, /* the derived values stand for the library's descriptors */
	DEVICE_OPERAND,	    /* `arg` has `first` elements of type `second`; `other` has its flags */
	DEVICE_STRIDED,	    /* the operand has `first` members, `second` elements apart */
	DEVICE_LISTED,	    /* it has `first` members, and `arg` lists their addresses */
	DEVICE_VALUES,	    /* `first` is each element of `arg`, and is linear in the index */
	DEVICE_DOMINANT,  /* `arg` has `first` diagonal elements, and `second` is where each lies */
	DEVICE_BEFORE,	  /* the function `other` is called first, as the next two kinds say */
	DEVICE_BIND,	  /* its scalar `arg` is `first`, an expression over ours */
	DEVICE_SHARE,	  /* its operand or object `arg` is our `other` */
	DEVICE_QUERY,	  /* the function `other` sizes workspaces, as the next three kinds say */
	DEVICE_PASS,	  /* its `arg` is our `other` */
	DEVICE_SIZE,	  /* its output `other` is our `arg`, unless the line gives that */
	DEVICE_WORKSPACE, /* its output `other` counts the elements of our `arg` */
};

enum device_operand_flag {
	OPERAND_IS_READ = 1,
	OPERAND_IS_WRITTEN = 2,
	OPERAND_ON_HOST = 4,
	OPERAND_BY_POINTER_MODE = 8,
	OPERAND_IS_STATUS = 16, /* integers, of which any but 0 is a failure */
};

struct device_rule {
	catalog_expression first;
	catalog_expression second;
	uint32_t text;
	uint16_t other;
	uint8_t kind;
	uint8_t arg;
};

extern const struct device_rule catalog_device_rules[];
extern const uint32_t catalog_first_device_rules[];

static inline const struct device_rule *device_rules_of(const struct catalog_function *function)
{
	return &catalog_device_rules[catalog_first_device_rules[function - catalog_functions]];
}

#endif
