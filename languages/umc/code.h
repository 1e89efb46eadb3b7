/* The code that guards, actions and initial values are compiled to, for a machine with a stack of values. */
#ifndef LANGUAGES_UMC_CODE_H
#define LANGUAGES_UMC_CODE_H
#include "languages/umc/value.h"

/* Local variable 0 is `_caller`, and the trigger's arguments follow it. */
enum { UMC_MOST_LOCALS = 1000 };

enum umc_opcode {
    /* These push a value. */
    UMC_OP_CONSTANT,
    UMC_OP_NAME, /* of an object; it becomes a constant once all objects are known */
    UMC_OP_SELF,
    UMC_OP_CELL,  /* `operand` of the running object */
    UMC_OP_LOCAL, /* `operand` */
    UMC_OP_QUEUE_SIZE,
    UMC_OP_VECTOR, /* of the top `count` values, which it takes */

    /* These replace the top value. */
    UMC_OP_HEAD,
    UMC_OP_TAIL,
    UMC_OP_LENGTH,
    UMC_OP_NOT,
    UMC_OP_TRUTH,

    /* These replace the top two. */
    UMC_OP_INDEX,
    UMC_OP_ADD,
    UMC_OP_SUBTRACT,
    UMC_OP_MULTIPLY,
    UMC_OP_DIVIDE,
    UMC_OP_MODULO,
    UMC_OP_COMPARE, /* by the relation `operand` */

    /* These go on at `operand`. The first two keep the top value if they do so, and take it if not. */
    UMC_OP_AND,
    UMC_OP_OR,
    UMC_OP_JUMP,
    UMC_OP_JUMP_UNLESS,

    /* These take a value and, above it, `count` indices. */
    UMC_OP_SET_CELL,
    UMC_OP_SET_LOCAL,

    /* These replace a target and the arguments of the event `operand` by the answer. `count` local variables
     * are in scope. A send waits for an answer only if its event is an operation. */
    UMC_OP_SEND,
    UMC_OP_CALL,
    UMC_OP_DROP,
    UMC_OP_END,
};

struct umc_instruction {
    enum umc_opcode opcode;
    uint32_t operand, count;
    union {
        umc_value constant;
        const char *name;
    };
    struct span span;
};
#endif
