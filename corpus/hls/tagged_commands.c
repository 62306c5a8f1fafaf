// A vector coprocessor that dispatches tagged-union commands through a table of handlers.
#include <stdint.h>
#include <stdio.h>

#define LANES 4

typedef struct {
  int16_t lane[LANES];
} Vector;

typedef struct {
  enum { LOAD, MULTIPLY_ADD, ROTATE, BRANCH, OPCODES } opcode;
  uint8_t target;
  union {
    Vector immediate;
    struct {
      uint8_t left, right, shift;
    } product;
    struct {
      uint8_t source, by;
    } rotation;
    struct {
      int16_t limit;
      uint8_t to;
    } branch;
  } as;
} Command;

typedef struct {
  Vector registers[4];
  uint8_t next;
  struct {
    unsigned saturated : 1, branched : 1;
  } flags;
} Machine;

typedef struct {
  char name[8];
  void (*execute)(Machine *, const Command *);
  int latency;
} Unit;

static void load(Machine *m, const Command *c) { m->registers[c->target] = c->as.immediate; }

static void multiply_add(Machine *m, const Command *c) {
  Vector left = m->registers[c->as.product.left], right = m->registers[c->as.product.right];
  int16_t *sum = m->registers[c->target].lane;
  for (int i = 0; i < LANES; i++) {
    int32_t wide = sum[i] + left.lane[i] * right.lane[i] / (1 << c->as.product.shift);
    sum[i] = (int16_t)(wide > INT16_MAX ? INT16_MAX : wide < INT16_MIN ? INT16_MIN : wide);
    m->flags.saturated |= sum[i] != wide;
  }
}

static void rotate(Machine *m, const Command *c) {
  Vector source = m->registers[c->as.rotation.source];
  for (int i = 0; i < LANES; i++)
    m->registers[c->target].lane[i] = source.lane[(i + c->as.rotation.by) % LANES];
}

static void branch(Machine *m, const Command *c) {
  m->flags.branched = m->registers[c->target].lane[0] < c->as.branch.limit;
  if (m->flags.branched)
    m->next = c->as.branch.to;
}

static const Unit units[OPCODES] = {
    {"load", load, 1}, {"madd", multiply_add, 3}, {"rotate", rotate, 1}, {"branch", branch, 2}};

static const Command program[] = {
    {LOAD, 0, {.immediate = {{120, -45, 300, 77}}}},
    {LOAD, 1, {.immediate = {{90, 800, 15, -260}}}},
    {MULTIPLY_ADD, 2, {.product = {0, 1, 2}}},
    {ROTATE, 1, {.rotation = {1, 1}}},
    {BRANCH, 2, {.branch = {30000, 2}}},
    {ROTATE, 3, {.rotation = {2, 3}}},
};

int main(void) {
  Machine machine = {0};
  int cycles = 0;
  while (machine.next < sizeof program / sizeof *program) {
    Command command = program[machine.next++];
    const Unit *unit = &units[command.opcode];
    unit->execute(&machine, &command);
    cycles += unit->latency;

    const Vector *v = &machine.registers[command.target];
    printf("%3d %-6s r%d = %d %d %d %d\n", cycles, unit->name, command.target, v->lane[0],
           v->lane[1], v->lane[2], v->lane[3]);
  }
  printf("saturated %d, branched %d\n", machine.flags.saturated, machine.flags.branched);
  return 0;
}
