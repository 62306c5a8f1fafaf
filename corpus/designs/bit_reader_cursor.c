// A global cursor into one buffer is an index. With main as the top, no variable is a port.
// Flags: --top=main --hardware --strict
// Lists: function main.flat(out i32 result)
// Lacks: (load|store|global) ptr
unsigned char buffer[16];
unsigned char *cursor, *limit;
unsigned seed = 5;

void refill(void) {
  for (int i = 0; i < 16; i++) buffer[i] = (seed = seed * 69069 + 1) >> 24;
  cursor = buffer;
  limit = buffer + 12;
}

unsigned next_byte(void) {
  if (cursor >= limit) refill();
  return *cursor++;
}

void rewind_buffer(unsigned char *to) { cursor = to; }

int main(void) {
  unsigned sum = 0;
  refill();
  for (int i = 0; i < 50; i++) sum = sum * 3 + next_byte();
  return sum & 127;
}
