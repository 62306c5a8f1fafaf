//===- Streams.cpp - FIFOs as HLS designs use them ------------------------===//
//
// No statement but those here sees a stream. None is read when it is empty, or holds more than
// `MaxBeats` elements that nothing reads.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Functions.h"
#include "fuzz/structs/Pragmas.h"

namespace rmstruct::structs {

static constexpr unsigned MaxBeats = 6;

static void defineStreamTemplate(Program &P) {
  const std::string Name = P.pick({"stream", "stream", "ac_channel", "Fifo"});
  const bool IsVendors = Name == "stream", HasOwnWords = Name == "Fifo" && P.percent(50);
  P.Stream = IsVendors ? "hls::stream" : Name;
  P.Pop = HasOwnWords ? "Pop" : "read";
  P.Push = HasOwnWords ? "Push" : "write";
  P.TryPop = HasOwnWords ? "PopNB" : "read_nb";
  P.IsEmpty = HasOwnWords ? "IsEmpty" : "empty";
  const std::string Body =
      fill("  T slot[16]; u32 head = 0, tail = 0;$4\n"
           "public:\n"
           "  $0() {}\n"
           "  $0(const char *) {}\n"
           "  $0(int count, T v) { while (count--) $3(v); }\n"
           "  bool full() const { return tail - head >= $1; }\n"
           "  bool $6() const { return head == tail; }\n"
           "  u32 size() const { return tail - head; }\n"
           "  bool write_nb(const T &v) { return tail - head < $1 && ($3(v), true); }\n"
           "  bool $5(T &v) { return head != tail && (v = $2(), true); }\n"
           "  void $3(const T &v) { slot[tail++ % 16] = v; }\n"
           "  T $2() { return slot[head++ % 16]; }\n"
           "  void operator<<(const T &v) { $3(v); }\n"
           "  void operator>>(T &v) { v = $2(); }\n",
           {Name, P.pick({2, 4, 16}), P.Pop, P.Push, P.pick({"", " bool invalid = false;"}),
            P.TryPop, P.IsEmpty});
  P.share(IsVendors ? "namespace hls {\n"
                      "template <class T, int Depth = 0> class stream;\n"
                      "template <class T> class stream<T, 0> {\n$1};\n"
                      "template <class T, int Depth> class stream : public stream<T, 0> {};\n"
                      "}"
                    : "template <class T> class $0 {\n$1};",
          {Name, Body});
}

static const Type &anyBeatType(Program &P) {
  if (P.Stream.empty())
    defineStreamTemplate(P);
  if (P.percent(20))
    return anyNumberType(P);
  // An array member is one FIFO for each element, up to a length.
  if (P.percent(4))
    return record(P, {{&arrayOf(P, scalar(P, "u8"), P.pick({64, 65}))}, {&anyNumberType(P)}});
  return anyRecordAtHand(P,
                         [](const Type &Ty) { return Ty.isSelfContained() && Ty.Scalars <= 24; });
}

static std::string streamOf(const Program &P, const Type &Beat) {
  return fill("$0<$1>", {P.Stream, Beat});
}

/// The same, or a class that derives from it.
static std::string anyStreamOf(Program &P, const Type &Beat) {
  if (P.Stream == "hls::stream" && P.percent(35))
    return fill("$0<$1, $2>", {P.Stream, Beat, P.pick({8, 16})});
  if (P.percent(90))
    return streamOf(P, Beat);
  std::string Name = P.name("Link");
  P.share("struct $0 : $1 {};", {Name, streamOf(P, Beat)});
  return Name;
}

static void produce(Program &P, const std::string &Stream, const Type &Beat, unsigned Beats,
                    bool MaySkip) {
  P.loop(Beats, [&](const std::string &) {
    P.hold();
    addLoopPragma(P);
    const Variable Made = declareLocal(P, Beat);
    change(P, Made);
    if (MaySkip && P.percent(25))
      return reveal(P, fill("$0.write_nb($1)", {Stream, Made}));
    guardedLine(P, MaySkip && P.percent(25) ? anyCondition(P) : "",
                P.percent(85) ? "$0.$1($2);" : "$0 << $2;", {Stream, P.Push, Made});
  });
}

/// With no number of \p Beats, it reads all that there are.
static void consume(Program &P, const std::string &Stream, const Type &Beat, unsigned Beats,
                    bool DoesMore) {
  auto Body = [&] {
    P.hold();
    addLoopPragma(P);
    const bool HasResult = P.percent(80);
    const Variable Read =
        declareLocal(P, Beat, HasResult ? fill("$0.$1()", {Stream, P.Pop}) : "{}");
    if (!HasResult)
      P.anyLine({"$0 >> $1;", "$0.$2($1);"}, {Stream, Read, P.TryPop});
    if (DoesMore && P.percent(50))
      workOn(P, {Read});
    observe(P, Read);
  };
  if (Beats)
    P.loop(Beats, [&](const std::string &) { Body(); });
  else
    P.block(fill(P.percent(85) ? "while (!$0.$1())" : "while ($0.size())", {Stream, P.IsEmpty}),
            Body, MaxBeats);
}

/// Declares a stream, alone, in an array or in a struct, and returns it.
static std::string declareStream(Program &P, const Type &Beat) {
  const std::string Name = P.name("link"), Class = anyStreamOf(P, Beat);
  const char *Storage = P.pick({"", "", "static "});
  switch (P.below(8)) {
  case 0:
    P.global("$0$1 $2;", {P.pick({"", "static "}), Class, Name});
    return Name;
  case 1:
    P.line("$0$1 $2[2];", {Storage, Class, Name});
    addStreamPragma(P, Name);
    return Name + P.pick({"[1]", "[k & 1]"});
  case 2:
    P.share("struct Block_$0 { u16 total = 0; $1 link; };", {Name, Class});
    P.line("$0Block_$1 $1;", {Storage, Name});
    reveal(P, Name + ".total += k");
    return Name + ".link";
  default:
    P.line("$0$1 $2$3;",
           {Storage, Class, Name, Class == streamOf(P, Beat) && P.percent(30) ? "(\"link\")" : ""});
    addStreamPragma(P, Name);
    return Name;
  }
}

/// Two stages of a dataflow region.
static bool passThroughStream(Program &P) {
  const Type &Beat = anyBeatType(P);
  const unsigned Beats = P.between(1, MaxBeats);
  P.block("", [&] {
    P.hold();
    const std::string Stream = declareStream(P, Beat), Name = P.name("end");
    const Place Object = needRecord(P);
    auto Stage = [&](const Writer &Body) {
      within(P,
             {{fill("$0 &$1", {streamOf(P, Beat), Name}), Stream},
              {Object.pointer(Name + "_data"), Object.address()}},
             [&] {
               addFunctionPragma(P);
               Variable Data = pointee(P, Name + "_data", *Object.Ty);
               Data.Lifetime = P.lifetime() - 1;
               P.add(Data);
               Body();
             });
    };
    Stage([&] { produce(P, Name, Beat, Beats, /*MaySkip=*/false); });
    Stage([&] { consume(P, Name, Beat, P.pick({0U, Beats}), /*DoesMore=*/true); });
  });
  return true;
}

/// A static FIFO that starts with some elements.
static bool feedBack(Program &P) {
  anyBeatType(P);
  const std::string Name = P.name("feedback");
  P.global("static $0<u32> $1($2, $3);", {P.Stream, Name, P.between(1, 2), P.between(1, 7)});
  reveal(P, fill("$0.$1()", {Name, P.Pop}));
  P.line("$0.$1($2);", {Name, P.Push, anyInteger(P)});
  return true;
}

Parameter streamParameter(Program &P, const Function &F, bool IsInput) {
  const Type &Beat = anyBeatType(P);
  const unsigned Beats = P.between(1, MaxBeats), Form = P.below(7);
  const std::string Name = P.name(IsInput ? "source" : "sink"), Class = anyStreamOf(P, Beat);
  const bool IsMember = Form == 0, IsArray = Form == 1;
  if (IsMember)
    P.share("struct Job_$0 { $1 samples; u32 gain = 3; };", {Name, Class});
  const bool IsGlobal = Form == 2 && F.IsKernel;
  if (IsGlobal) {
    P.share("extern $0 $1;", {Class, Name});
    P.global("$0 $1;", {Class, Name});
  }
  const std::string Declared = IsMember ? "Job_" + Name : Class;
  const std::string Path = IsMember ? ".samples" : IsArray ? "[1]" : "";
  auto Work = [=, &P, &Beat] {
    if (IsMember)
      reveal(P, Name + ".gain");
    if (IsInput)
      consume(P, Name + Path, Beat, P.pick({0U, Beats}), /*DoesMore=*/true);
    else
      produce(P, Name + Path, Beat, Beats, /*MaySkip=*/true);
  };
  auto Argument = [=, &P, &Beat](Call &Made) {
    const std::string Given = IsGlobal ? Name : P.name("fifo");
    if (!IsGlobal)
      P.line(IsArray ? "$0 $1[2];" : "$0 $1;", {Declared, Given});
    if (IsInput)
      Made.Before.emplace_back(
          [=, &P, &Beat] { produce(P, Given + Path, Beat, Beats, /*MaySkip=*/false); });
    else
      Made.After.emplace_back(
          [=, &P, &Beat] { consume(P, Given + Path, Beat, 0, /*DoesMore=*/false); });
    return IsGlobal ? "" : Given;
  };
  return {.Declaration = IsGlobal ? "" : fill(IsArray ? "$0 (&$1)[2]" : "$0 &$1", {Declared, Name}),
          .Work = Work,
          .Argument = Argument};
}

StatementKinds streamStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Streams, 5, passThroughStream, MaxBeats},
      {Feature::Streams, 1, feedBack},
  };
  return Kinds;
}

} // namespace rmstruct::structs
