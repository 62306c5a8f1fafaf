// A struct that is kept in a member array keeps its layout, so that array is reported as packed.
// Other arrays are not, nor are unions, nor is the way from an array back to its owner.
//
// RUN: exits 1 rm-struct --strict %s --list 2> %t.err | grep ^packed | sort > %t.list
// RUN: FileCheck %s --implicit-check-not=packed < %t.list
// RUN: FileCheck %s --check-prefix=WHY < %t.err
// RUN: rm-struct-check %s

// CHECK: packed 'bump.room': i8 bump.room[64]
// CHECK: packed 'chunk.room' in 'main': i8 chunk.room[]
// CHECK: packed 'local.words' in 'main': i64 local.words[8]
// CHECK: packed 'only': i8 only.room[64]
// CHECK: packed 'slots.room': ptr slots.room[8]

// WHY: member-arenas.c:{{[0-9]+}}: error: 'bump.room' is packed: {{.*}} [untyped-storage]
#include <stdlib.h>
struct Pair { int x, y; };
static struct { long used; _Alignas(8) char room[64]; } bump;
static struct { _Alignas(8) char room[64]; } only;
static struct { int count; void *room[8]; } slots;
static struct { char name[32]; union { struct Pair pair; char bytes[32]; } either[2]; } tagged;
static struct Named { char name[32]; struct Pair pairs[4]; } named;
struct Chunk { long used; char room[]; };

static void *take(int size) { return bump.room + (bump.used += size); }

int main(int argc, char **argv) {
  struct { char name[32]; long words[8]; } local;
  struct Chunk *chunk = malloc(sizeof *chunk + 64);
  struct Pair *a = take(8), *b = (void *)only.room, *c = (void *)&slots.room[argc];
  struct Pair *d = (void *)(local.words + argc), *e = (void *)(chunk->room + 8);
  a->y = b->y = c->y = d->y = e->y = chunk->used = argc;
  local.name[argc] = tagged.either[argc].pair.y = 1;
  struct Named *owner = (void *)named.name;
  struct Pair *found = (void *)((char *)owner + 32 + 8 * argc);
  found->y = 2;
  return a->y + b->y + c->y + d->y + e->y + owner->pairs[1].y + local.name[1] - 8;
}
