// Streams with a depth, derived, as members of ports and of blocks, in arrays, static and global.
// DEFINE: %{list} = rm-struct %s --hardware --strict --kernel-only --list -o %t.ll
// DEFINE: %{check} = rm-struct-check %s --strict

// RUN: %{list} --top=deep | FileCheck %s --check-prefix=DEEP
// RUN: unfit %t.ll && grep '"rm_struct.depth"="16"' %t.ll
// RUN: %{check} --top=deep --hardware && %{check} --top=deep
// DEEP-DAG: in fifo i16 in.lane[2][2] (depth 4), in fifo i8 in.row (serialised: 65 for each element) (depth 260)
// DEEP-DAG: fifo i32 between (depth 16)
// DEEP-DAG: fifo i32 stated (depth 3)
// DEEP-DAG: fifo i32 counted (depth 8)
// DEEP-DAG: fifo i32 rows[3][2]

// RUN: %{list} --top=members | FileCheck %s --check-prefix=MEMBERS
// RUN: unfit %t.ll && not grep -E '_ZGV|rm_struct.stream' %t.ll
// RUN: %{check} --top=members --hardware && %{check} --top=members
// MEMBERS-DAG: members.flat(in fifo i32 job.samples, out fifo i32 job.results[2], in i32 job.gain[4], unused fifo i32 job.idle, inout i32 *job.turns)
// MEMBERS-DAG: fifo i32 block.link
// MEMBERS-DAG: fifo i32 early.link

// RUN: %{list} --top=strided | grep -F 'in fifo i32 jobs.samples[2], out fifo i32 jobs.results[2][2]'
// RUN: %{check} --top=strided --hardware
// RUN: rm-struct-check %s --top=strided --link=before | grep 'split: 0 of 1'
// RUN: %{check} --top=chosen --hardware

// A reference to a stream needs no extent, and a name is for the simulation.
// RUN: %{list} --top=wired | grep -F 'wired.flat(in fifo i32 wires.in, out i32 result)'
// RUN: not grep 'c"spare' %t.ll && %{check} --top=wired --hardware
// RUN: exits 2 %{list} --top=escaped 2>&1 | grep -e '--kernel-only cannot apply: .* does not become FIFOs'

// A global stream that the bench uses is a port.
// RUN: %{list} --top=fed | grep -F 'fed.flat(in fifo i32 feed, out i32 result)'
// RUN: %{check} --top=fed --hardware --link=before
// RUN: exits 2 %{list} --top=primed 2>&1 | grep "'filled.link' may start with elements"

// Without --hardware, a class of which the kernel calls another member is an ordinary one.
// RUN: rm-struct-check %s --top=peeking --link=before

// RUN: %{list} --top=spelled --stream=Port | grep -F 'spelled.flat(in fifo i32 in, out fifo i32 out)'
// RUN: %{check} --top=spelled --stream=Port --hardware && %{check} --top=spelled --stream=Port

// A class that only declares its members is empty.
// RUN: %{list} --top=declared --stream=Declared | grep -F 'declared.flat(in fifo i32 ends.in, out fifo i32 ends.out)'

// RUN: exits 2 rm-struct %s --top=bursts --hardware -o %t.ll 2>&1 | FileCheck %s --check-prefix=BURST --implicit-check-not=error
// BURST: error: {{.*}}'hls::burst_maxi' is not supported, and {{.*}}stream-forms.cpp:{{[0-9]+}} uses it; use a pointer
// BURST-NEXT: 'hls::directio' is not supported
// BURST-NOT: is not supported
#include <cstdio>

namespace hls {
template <class T, int DEPTH = 0> class stream;
// It points into itself, so a copy would not work, and it ends in padding.
template <class T> class stream<T, 0> {
  T slots[16], *head = slots, *tail = slots;
  const char *name;
  bool used = false;

public:
  stream(const char *name = "unnamed") : name(name) {}
  ~stream() { if (head != tail) std::printf("%s has some left\n", name); }
  bool empty() const { return head == tail; }
  void set_name(const char *given) { name = given; }
  T peek() { return *head; }
  T read() { return *head++; }
  void write(const T &v) { used = true, *tail++ = v; }
};
template <class T, int DEPTH> class stream : public stream<T, 0> {
public:
  stream() {}
  stream(const char *name) : stream<T, 0>(name) {}
};
template <class T> struct burst_maxi {
  T *at;
  T read() { return *at++; }
};
template <class T> struct directio { T read() { return {}; } };
} // namespace hls

struct Word { short lane[2][2]; char row[65]; };
struct Counted : hls::stream<int, 8> {
  long count = 0;
  void write(int v) { stream::write(v + ++count); }
};

int deep(hls::stream<Word, 4> &in) {
  hls::stream<int, 16> between("between");
  hls::stream<int> stated, rows[3][2];
#pragma HLS stream variable=stated depth=3
  Counted counted;
  const Word word = in.read();
  for (int i = 0; i < 6; i++) rows[i >> 1][i & 1].write(word.lane[i & 1][1] + word.row[64 - i]);
  for (auto &row : rows) counted.write(row[0].read() * row[1].read());
  for (int i = 0; i < 3; i++) between.write(counted.read());
  stated.write(between.read());
  return stated.read() + 3 * between.read();
}

struct Job { hls::stream<int> samples, results[2]; int gain[4]; hls::stream<int> idle; int turns; };
struct Block {
  hls::stream<int> link{"link"};
  int total = 5;
  int step(int v) { return link.write(v), total += link.read(); }
};
static Block early;

void members(Job &job) {
  static Block block;
  Block own;
  for (int i = 0; i < 4; i++)
    job.results[i & 1].write(early.step(own.step(block.step(job.samples.read() * job.gain[i]))));
  job.turns++;
}

void strided(Job jobs[2]) {
  for (int i = 0; i < 2; i++) jobs[i].results[i].write(jobs[1 - i].samples.read() + jobs[i].gain[1]);
}
int chosen(Job &job, bool first) { return (first ? job.samples : job.idle).read(); }

struct Wires { hls::stream<int> &in; };
int wired(Wires &wires) {
  hls::stream<int> kept[2] = {"first", "second"};
  kept[0].write(2);
  kept[1].set_name("spare");
  kept[1].write(1);
  return wires.in.read();
}
int escaped(hls::stream<int> **in) { return (*in)->read(); }

struct Declared { int read(); void write(int); };
struct Ends { Declared in, out; };
#ifdef __SYNTHESIS__
void declared(Ends &ends) { ends.out.write(ends.in.read()); }
#endif

static hls::stream<int> feed;
int fed() { return feed.read() + 1; }

static struct Filled : Block { Filled() { link.write(1); } } filled;
int primed() { return filled.step(2); }

int peeking(int v) {
  hls::stream<int> own;
  return own.write(v), own.peek() + own.read();
}

struct Channel {
  int held = 0;
  bool has = false;
  bool IsEmpty() { return !has; }
  bool PopNB(int &v) { return has && (v = held, has = false, true); }
  void Push(int v) { held = v, has = true; }
  void Twice(int v) { Push(2 * v); }
};
struct Port : Channel {};
void spelled(Port &in, Port &out) { if (int v; !in.IsEmpty() && in.PopNB(v)) out.Twice(v); }

int bursts(hls::burst_maxi<int> port, hls::directio<int> &wire) { return port.read() + wire.read() + port.read(); }

int main() {
  hls::stream<Word, 4> words;
  Word word = {{{1, 2}, {3, 4}}};
  for (int i = 0; i < 65; i++) word.row[i] = i;
  words.write(word);
  std::printf("%d\n", deep(words));
  Job jobs[2];
  for (Job &job : jobs) {
    job.turns = 0;
    for (int i = 0; i < 6; i++) job.samples.write(i + (&job == jobs)), job.gain[i & 3] = 7 - i;
    members(job);
  }
  strided(jobs);
  jobs[0].idle.write(9);
  std::printf("%d\n", chosen(jobs[0], false));
  for (Job &job : jobs) {
    std::printf("%d\n", peeking(job.turns));
    for (auto &results : job.results)
      while (!results.empty()) std::printf("%d %d\n", results.read(), job.turns);
  }
  Wires wires = {jobs[1].idle};
  wires.in.write(11);
  std::printf("%d\n", wired(wires));
  feed.write(4);
  Port in, out;
  in.Push(fed());
  spelled(in, out);
  std::printf("%d\n", out.held);
}
