/* How a codelet names its operands: OPERANDS(LINKS(gauge), SPINOR(in), OPTIONAL(SPINOR(out))).
 *
 * These are the first members of its arguments, in their order, and a member may be an array. Types say which
 * are local, stencils or scalars. lattask_submit() holds each to the kind that it is given here. A bare name
 * takes any kind, or nothing. */
#ifndef LATTASK_SITE_OPERANDS_H
#define LATTASK_SITE_OPERANDS_H

#include <lattask/site/launch.h>

#define OPERANDS(...) (__VA_ARGS__)

#define SCALAR(member) (member, LATTASK_SCALAR, true)
#define COMPLEX(member) (member, LATTASK_COMPLEX, true)
#define VECTOR(member) (member, LATTASK_VECTOR, true)
#define SPINOR(member) (member, LATTASK_SPINOR, true)
#define MATRIX(member) (member, LATTASK_MATRIX, true)
#define LINKS(member) (member, LATTASK_LINKS, true)
#define ALGEBRA(member) (member, LATTASK_ALGEBRA, true)
#define RESULT(member) (member, 0, true)
#define OPTIONAL(operand) LT_NOT_REQUIRED operand
#define LT_NOT_REQUIRED(member, kind, is_required) (member, kind, false)

#define LT_CALL(macro, ...) macro(__VA_ARGS__)
#define LT_CONTENTS(...) __VA_ARGS__
#define LT_PASTE(a, ...) a##__VA_ARGS__
#define LT_JOIN(a, ...) LT_PASTE(a, __VA_ARGS__)

/* Takes off the parentheses, if there are any. */
#define LT_BARE(operand) LT_JOIN(LT_DROP_, LT_OPEN operand)
#define LT_OPEN(...) LT_OPEN __VA_ARGS__
#define LT_DROP_LT_OPEN

/* apply(type, member, kind, is_required, ...) for each operand of a list. */
#define LT_EACH_OPERAND(apply, type, list) LT_EACH_OF(apply, type, LT_CONTENTS list)
#define LT_EACH_OF(...)                                                                                      \
    LT_PICK(__VA_ARGS__, LT_EACH_12, LT_EACH_11, LT_EACH_10, LT_EACH_9, LT_EACH_8, LT_EACH_7, LT_EACH_6,     \
            LT_EACH_5, LT_EACH_4, LT_EACH_3, LT_EACH_2, LT_EACH_1, )                                         \
    (__VA_ARGS__)
#define LT_PICK(apply, type, a, b, c, d, e, f, g, h, i, j, k, l, picked, ...) picked
#define LT_EACH_1(apply, type, first) LT_CALL(apply, type, LT_BARE(first), 0, false, )
#define LT_EACH_2(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_1(apply, type, __VA_ARGS__)
#define LT_EACH_3(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_2(apply, type, __VA_ARGS__)
#define LT_EACH_4(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_3(apply, type, __VA_ARGS__)
#define LT_EACH_5(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_4(apply, type, __VA_ARGS__)
#define LT_EACH_6(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_5(apply, type, __VA_ARGS__)
#define LT_EACH_7(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_6(apply, type, __VA_ARGS__)
#define LT_EACH_8(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_7(apply, type, __VA_ARGS__)
#define LT_EACH_9(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_8(apply, type, __VA_ARGS__)
#define LT_EACH_10(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_9(apply, type, __VA_ARGS__)
#define LT_EACH_11(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_10(apply, type, __VA_ARGS__)
#define LT_EACH_12(apply, type, first, ...) LT_EACH_1(apply, type, first) LT_EACH_11(apply, type, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LT_MEMBER(type, member) (((struct type *)NULL)->member)

// clang-format off
#define LT_FORM_OF(operand)                                                                                  \
    _Generic(operand,                                                                                        \
             struct lattask_local: LT_LOCAL, struct lattask_local *: LT_LOCAL,                               \
             struct lattask_stencil: LT_STENCIL, struct lattask_stencil *: LT_STENCIL,                       \
             struct lattask_scalars: LT_SCALARS, struct lattask_scalars *: LT_SCALARS)

#define LT_DECLARATION(type, member, kind, is_required, ...)                                                 \
    {#member, LT_FORM_OF(LT_MEMBER(type, member)), offsetof(struct type, member),                            \
     sizeof LT_MEMBER(type, member), kind, is_required},
// clang-format on

#define LT_ROOM_FOR(type, member, ...) char member[sizeof LT_MEMBER(type, member)];
#define LT_IS_IN_PLACE(type, member, ...) offsetof(struct type, member) == offsetof(struct listed, member) &&
#define LT_COUNTED(type, member, ...)                                                                        \
    sizeof LT_MEMBER(type, member) / (LT_OPERAND_BYTES(LT_FORM_OF(LT_MEMBER(type, member)))) +
#define LT_CLEARED(type, member, ...) .arguments.member = {0},

/* The zero goes to whatever follows the listed members. No operand can begin with it, and nor can a pointer,
 * which would mean nothing on a GPU. */
#define EVERY_OPERAND_MUST_BE_LISTED(type, list)                                                             \
    _Pragma("GCC diagnostic push")                                                                           \
    _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"")                                                   \
    _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                                       \
    const struct {                                                                                           \
        struct type arguments;                                                                               \
        double end;                                                                                          \
    } probe __attribute__((unused)) = {LT_EACH_OPERAND(LT_CLEARED, type, list) 0.0};                         \
    _Pragma("GCC diagnostic pop")

/* Statements that compile only if the list fits the struct. */
#define LT_ASSERT_OPERANDS(type, list)                                                                       \
    struct listed {                                                                                          \
        LT_EACH_OPERAND(LT_ROOM_FOR, type, list)                                                             \
    };                                                                                                       \
    _Static_assert(LT_EACH_OPERAND(LT_IS_IN_PLACE, type, list) true,                                         \
                   "struct " #type " must begin with its OPERANDS, in their order");                         \
    _Static_assert(sizeof(struct type) <= LT_MAX_ARGUMENT_BYTES, "struct " #type " is too large for a GPU"); \
    _Static_assert(LT_EACH_OPERAND(LT_COUNTED, type, list) 0 <= LT_MAX_OPERANDS,                             \
                   "struct " #type " has too many operands");                                                \
    EVERY_OPERAND_MUST_BE_LISTED(type, list)
// NOLINTEND(bugprone-macro-parentheses)

#endif
