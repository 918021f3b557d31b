/* Recursive descent over this grammar, folding constants as the code is emitted:
 *
 *     comparison = sum [("<" | "<=" | ">" | ">=" | "==" | "!=") sum]
 *     sum        = product {("+" | "-") product}
 *     product    = signed {("*" | "/") signed}
 *     signed     = ("+" | "-") signed | operand [("^" | "**") signed]
 *     operand    = number | name | name "(" comparison {"," comparison} ")" | "(" comparison ")" */
#include "engine/case/expression.h"

#include "engine/case/text.h"
#include "kernels_src/evaluate.h"
#include "runtime/base/memory.h"

#include <ctype.h>
#include <strings.h>

typedef struct {
    const char *text, *next;
    int dimensions;
    int nesting;
    PF_LIST(pf_instruction) code;
} compiler;

typedef struct {
    const char *spelling;
    pf_operation operation;
} token;

/* In each list, a spelling comes before those that it starts with. */
static const token comparisons[] = {{"<=", PF_OP_LESS_EQUAL},
                                    {">=", PF_OP_GREATER_EQUAL},
                                    {"==", PF_OP_EQUAL},
                                    {"!=", PF_OP_NOT_EQUAL},
                                    {"<", PF_OP_LESS},
                                    {">", PF_OP_GREATER},
                                    {0}};
static const token signs[] = {
    {"+", PF_OP_ADD}, {"-", PF_OP_SUBTRACT}, {PF_UNICODE_MINUS, PF_OP_SUBTRACT}, {0}};
static const token factors[] = {{"*", PF_OP_MULTIPLY}, {"/", PF_OP_DIVIDE}, {0}};
static const token powers[] = {{"^", PF_OP_POWER}, {"**", PF_OP_POWER}, {0}};
static const token names[] = {{"x", PF_OP_X},     {"y", PF_OP_Y},       {"z", PF_OP_Z},
                              {"t", PF_OP_T},     {"pi", PF_OP_NUMBER}, {"sin", PF_OP_SIN},
                              {"cos", PF_OP_COS}, {"exp", PF_OP_EXP},   {"log", PF_OP_LOG},
                              {"abs", PF_OP_ABS}, {"sqrt", PF_OP_SQRT}, {"tanh", PF_OP_TANH},
                              {"min", PF_OP_MIN}, {"max", PF_OP_MAX},   {0}};

static pf_status refuse(const compiler *state, const char *cause, const char *fix)
{
    const pf_phrase whole = pf_quoted(state->text);
    if (*state->next == '\0')
        return PF_FAIL(PF_ERROR_CASE, "%s at the end of %s; %s", cause, whole.text, fix);
    if (state->next == state->text)
        return PF_FAIL(PF_ERROR_CASE, "%s at the start of %s; %s", cause, whole.text, fix);
    return PF_FAIL(PF_ERROR_CASE, "%s at %s in %s; %s", cause, pf_quoted(state->next).text,
                   whole.text, fix);
}

static char peek(compiler *state)
{
    state->next += strspn(state->next, " \t\r\n");
    return *state->next;
}

static bool take_letter(compiler *state, char letter)
{
    if (peek(state) != letter)
        return false;
    state->next++;
    return true;
}

static const token *take(compiler *state, const token *choices)
{
    (void)peek(state);
    for (; choices->spelling; choices++) {
        const size_t length = strlen(choices->spelling);
        if (strncmp(state->next, choices->spelling, length) == 0) {
            state->next += length;
            return choices;
        }
    }
    return NULL;
}

static int operand_count(int64_t operation)
{
    return (operation >= PF_OP_NEGATE) + (operation >= PF_OP_ADD);
}

/* Replaces the last instruction and its operands with their value, if they are all numbers. */
static pf_status fold(compiler *state)
{
    const pf_instruction *last = &state->code.items[state->code.count - 1];
    const int operands = operand_count(last->operation);
    if (operands == 0 && last->operation != PF_OP_NUMBER)
        return PF_OK;
    for (int i = 1; i <= operands; i++)
        if (last[-i].operation != PF_OP_NUMBER)
            return PF_OK;
    const double value = pf_evaluate(last - operands, operands + 1, 0, 0, 0, 0);
    if (!pf_is_finite(value))
        return refuse(state, "a constant is not finite",
                      "look for a division by zero, an overflow, or a root or logarithm of a "
                      "negative number");
    state->code.count -= (size_t)operands;
    state->code.items[state->code.count - 1] = (pf_instruction){value, PF_OP_NUMBER};
    return PF_OK;
}

static pf_status emit(compiler *state, pf_operation operation, double number)
{
    if (state->code.count == PF_MAX_INSTRUCTIONS)
        return PF_FAIL(PF_ERROR_CASE,
                       "%s has more than %d numbers, names and operators; shorten it",
                       pf_quoted(state->text).text, PF_MAX_INSTRUCTIONS);
    PF_TRY(PF_APPEND(&state->code, (pf_instruction){number, operation}));
    return fold(state);
}

/* Explains what stands where an operator, a ")" or the end should. */
static pf_status refuse_leftover(compiler *state)
{
    switch (peek(state)) {
    case '\0':
        return refuse(state, "a \")\" is missing",
                      "add it, or put quotes around an expression that holds a comma");
    case ')': return refuse(state, "a \")\" has no \"(\"", "remove it, or add the \"(\"");
    case ',':
        return refuse(state, "a comma is out of place",
                      "write decimals with a point; only min and max take several arguments");
    case '=': return refuse(state, "\"=\" is no operator", "compare with ==");
    default:
        return refuse(state, "an operator is missing",
                      "use + - * / ^ or a comparison, and write numbers without units");
    }
}

static pf_status parse_comparison(compiler *state);

static pf_status parse_arguments(compiler *state, const token *function)
{
    if (!take_letter(state, '('))
        return refuse(state, "a \"(\" is missing",
                      pf_phrase_of("write %s(...)", function->spelling).text);
    PF_TRY(parse_comparison(state));
    if (operand_count(function->operation) == 1) {
        PF_TRY(emit(state, function->operation, 0));
    } else if (peek(state) == ')') {
        return refuse(state, "an argument is missing",
                      pf_phrase_of("write %s(a, b)", function->spelling).text);
    } else {
        while (take_letter(state, ',')) {
            PF_TRY(parse_comparison(state));
            PF_TRY(emit(state, function->operation, 0));
        }
    }
    return take_letter(state, ')') ? PF_OK : refuse_leftover(state);
}

static pf_status parse_name(compiler *state)
{
    int length = 0;
    while (isalnum((unsigned char)state->next[length]) || state->next[length] == '_')
        length++;
    const pf_phrase word = pf_phrase_of("%.*s", length, state->next);
    pf_guess guess = {.written = word.text};
    const token *name = names;
    while (name->spelling && strcasecmp(name->spelling, word.text) != 0)
        name++;
    if (!name->spelling) {
        for (name = names; name->spelling; name++)
            pf_guess_offer(&guess, name->spelling);
        return PF_FAIL(PF_ERROR_CASE, "unknown name %s in %s; use a finite number or one of: %s",
                       pf_quoted(word.text).text, pf_quoted(state->text).text, guess.all.text);
    }
    if (name->operation == PF_OP_Z && state->dimensions == 2)
        return refuse(state, "a 2D case has no z", "use x, y and t");
    state->next += length;
    if (operand_count(name->operation) > 0)
        return parse_arguments(state, name);
    return emit(state, name->operation, name->operation == PF_OP_NUMBER ? M_PI : 0);
}

static pf_status parse_operand(compiler *state)
{
    if (take_letter(state, '(')) {
        PF_TRY(parse_comparison(state));
        return take_letter(state, ')') ? PF_OK : refuse_leftover(state);
    }
    if (isalpha((unsigned char)peek(state)))
        return parse_name(state);
    double number = 0;
    const size_t length = pf_scan_number(state->next, &number);
    if (length == 0)
        return refuse(state, "a value is missing", "write a finite number, a name or \"(\" there");
    state->next += length;
    return emit(state, PF_OP_NUMBER, number);
}

static pf_status parse_signed(compiler *state);

static pf_status parse_power(compiler *state)
{
    PF_TRY(parse_operand(state));
    if (!take(state, powers))
        return PF_OK;
    PF_TRY(parse_signed(state));
    return emit(state, PF_OP_POWER, 0);
}

/* Every cycle of the grammar passes through here, so this bounds the recursion. */
static pf_status parse_signed(compiler *state)
{
    if (state->nesting > PF_MAX_EXPRESSION_NESTING)
        return PF_FAIL(PF_ERROR_CASE, "%s is nested more than %d deep; flatten it",
                       pf_quoted(state->text).text, PF_MAX_EXPRESSION_NESTING);
    state->nesting++;
    const token *sign = take(state, signs);
    PF_TRY(sign ? parse_signed(state) : parse_power(state));
    state->nesting--;
    return sign && sign->operation == PF_OP_SUBTRACT ? emit(state, PF_OP_NEGATE, 0) : PF_OK;
}

static pf_status parse_chain(compiler *state, const token *operators,
                             pf_status (*parse_term)(compiler *))
{
    PF_TRY(parse_term(state));
    for (const token *found = take(state, operators); found; found = take(state, operators)) {
        PF_TRY(parse_term(state));
        PF_TRY(emit(state, found->operation, 0));
    }
    return PF_OK;
}

static pf_status parse_product(compiler *state)
{
    return parse_chain(state, factors, parse_signed);
}

static pf_status parse_comparison(compiler *state)
{
    PF_TRY(parse_chain(state, signs, parse_product));
    const token *found = take(state, comparisons);
    if (!found)
        return PF_OK;
    PF_TRY(parse_chain(state, signs, parse_product));
    if (take(state, comparisons))
        return refuse(state, "comparisons are chained", "write a < b < c as (a < b) * (b < c)");
    return emit(state, found->operation, 0);
}

static pf_status compile(compiler *state)
{
    PF_TRY(parse_comparison(state));
    if (peek(state) != '\0')
        return refuse_leftover(state);
    int depth = 0;
    for (size_t i = 0; i < state->code.count; i++) {
        depth += 1 - operand_count(state->code.items[i].operation);
        if (depth > PF_STACK_DEPTH)
            return PF_FAIL(PF_ERROR_CASE,
                           "%s keeps more than %d values waiting; put the deepest brackets first, "
                           "as in (b + c) * a",
                           pf_quoted(state->text).text, PF_STACK_DEPTH);
    }
    return PF_OK;
}

pf_status pf_expression_compile(pf_expression *expression, const char *text, int dimensions)
{
    compiler state = {.text = text, .next = text, .dimensions = dimensions};
    const pf_status status = compile(&state);
    if (status != PF_OK) {
        pf_free(state.code.items);
        return status;
    }
    expression->code = state.code.items;
    expression->length = (int)state.code.count;
    return PF_OK;
}

bool pf_expression_is_constant(const pf_expression *expression)
{
    return expression->length == 1 && expression->code->operation == PF_OP_NUMBER;
}

bool pf_expression_is_zero(const pf_expression *expression)
{
    return pf_expression_is_constant(expression) && expression->code->number == 0;
}

pf_status pf_expression_subtract(pf_expression *expression, double number)
{
    if (number == 0 || pf_expression_is_constant(expression)) {
        expression->code->number -= number;
        return PF_OK;
    }
    size_t capacity = (size_t)expression->length;
    PF_TRY(pf_grow((void *)&expression->code, &capacity, capacity + 2, sizeof *expression->code));
    expression->code[expression->length++] = (pf_instruction){number, PF_OP_NUMBER};
    expression->code[expression->length++] = (pf_instruction){0, PF_OP_SUBTRACT};
    return PF_OK;
}

void pf_expression_release(pf_expression *expression)
{
    pf_free(expression->code);
    pf_free(expression->label);
}

double pf_expression_value(const pf_expression *expression, const double at[3], double time)
{
    return pf_evaluate(expression->code, expression->length, at[0], at[1], at[2], time);
}
