// Prints each call of the allocator, and refuses large requests.

#include <cstdio>
#include <cstdlib>
#include <new>

static void *take(const char *who, std::size_t size) {
  std::printf("%s %zu\n", who, size);
  return size < 1000 ? std::malloc(size) : nullptr;
}

static void *takeOrThrow(const char *who, std::size_t size) {
  if (void *block = take(who, size))
    return block;
  throw std::bad_alloc();
}

static void give(const char *who, void *block, std::size_t size) {
  std::printf("%s %zu\n", who, size);
  std::free(block);
}

void *operator new(std::size_t size) { return takeOrThrow("new", size); }
void *operator new[](std::size_t size) { return takeOrThrow("new[]", size); }
void *operator new[](std::size_t size, const std::nothrow_t &) noexcept {
  return take("nothrow new[]", size);
}
void operator delete(void *block) noexcept { give("unsized delete", block, 0); }
void operator delete(void *block, std::size_t size) noexcept { give("delete", block, size); }
void operator delete[](void *block) noexcept { give("delete[]", block, 0); }
