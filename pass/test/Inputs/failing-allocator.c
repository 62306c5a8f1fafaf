// For the linker's --wrap: fails allocation number $FAIL_AT, and counts the blocks left at exit.

#include <stdio.h>
#include <stdlib.h>

void *__real_malloc(size_t);
void *__real_calloc(size_t, size_t);
void *__real_realloc(void *, size_t);
void __real_free(void *);

static int requests, blocks;

static int fails(void) { return ++requests == atoi(getenv("FAIL_AT")); }

static void *counted(void *block) {
  blocks += block != NULL;
  return block;
}

void *__wrap_malloc(size_t size) { return fails() ? NULL : counted(__real_malloc(size)); }

void *__wrap_calloc(size_t count, size_t size) {
  return fails() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *old, size_t size) {
  if (!old)
    return __wrap_malloc(size);
  return fails() ? NULL : __real_realloc(old, size);
}

void __wrap_free(void *block) {
  blocks -= block != NULL;
  __real_free(block);
}

__attribute__((destructor)) static void report(void) { printf("%d blocks left\n", blocks); }
