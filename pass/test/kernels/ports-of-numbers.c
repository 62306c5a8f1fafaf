// A port that is declared as numbers keeps its layout, and the report says so.
// RUN: exits 1 rm-struct %s --top=bytes --strict -o %t 2>&1 | FileCheck %s
// RUN: exits 1 rm-struct %s --top=words --strict --hardware -o %t 2>&1 | FileCheck %s
// RUN: exits 1 rm-struct %s --top=rows --strict -o %t 2>&1 | FileCheck %s
// CHECK: 'room' {{.*}}is packed: {{.*}} [untyped-storage]
// RUN: rm-struct-check %s --top=bytes | FileCheck %s --check-prefix=SAME
// SAME: match

// The copy of a union is aligned as the words that hold it are, whatever its members.
// RUN: rm-struct %s --top=unions --hardware -o %t.ll
// RUN: FileCheck %s --check-prefix=UNION < %t.ll
// UNION: define {{.*}} @unions.flat(ptr {{.*}}align 8 {{.*}}%to,
// RUN: rm-struct-check %s --top=unions --hardware | FileCheck %s --check-prefix=SAME
struct Job {
  int id, cost;
};
union Either {
  int words[4];
  struct Job jobs[2];
};

void bytes(char *room) { ((struct Job *)room)->cost = 1; }
void words(long *room) { ((struct Job *)room)->cost = 2; }
void rows(char room[2][8]) { ((struct Job *)room[1])->cost = 3; }
void unions(union Either *to, unsigned which) { to->jobs[which & 1].cost = 4; }

int main(void) {
  _Alignas(struct Job) char room[8] = {0};
  union Either to = {0};
  bytes(room);
  unions(&to, 1);
  return room[4] + to.words[3] != 5;
}
