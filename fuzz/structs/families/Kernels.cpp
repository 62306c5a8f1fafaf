//===- Kernels.cpp - Top functions with their test benches ----------------===//
//
// Most benches give each port an object of its own, of the stated extent. The
// others call the kernel in any way that C allows.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/families/Habits.h"
#include "fuzz/structs/families/Writers.h"

#include <algorithm>

namespace rmstruct::families {
namespace {

struct Port {
  std::string Declaration;
  /// How the kernel sees it.
  Place Inside;
  /// The argument for the bench's object `$0`.
  std::string Argument = "$0";
  bool IsRecordByValue = false;
};

/// How the objects that the bench passes lie to the ports and their stated extents.
enum class Calling : uint8_t {
  Exact,
  /// They do too, but may be reached in other ways as well.
  Aliased,
  Overlapping,
  Shorter,
  Longer,
  /// The pointer is to the second element, and the kernel uses the first too.
  Shifted,
};

Calling anyCalling(Draft &D) {
  using enum Calling;
  if (D.percent(70))
    return D.pick({Exact, Aliased});
  return D.pick({Overlapping, Overlapping, Shorter, Longer, Shifted});
}

class Kernel {
public:
  explicit Kernel(Draft &D)
      : D(D), Extent(D.between(2, 8)), SharesAccessors(D.percent(25)), Calls(anyCalling(D)),
        HasCallerBeside(D.percent(25)) {}

  void addPort(const Type &Ty, bool Reads, bool Writes);
  void addAnyPorts(const Type &Main);
  void addRows(const Type &Row, unsigned Count);
  /// Defines the kernel. \p Work, which sees the ports, is the start of its body.
  void define(const std::function<void(const Scope &)> &Work);
  void writeBench(const Writer &Before = [] {}, const Writer &After = [] {});
  void compute(const Scope &Places);

  /// Leading parameters and arguments that are the caller's business, each ending in a comma.
  std::string OwnParameters, OwnArguments;

private:
  void addArrayPort(const std::string &Name, Place Element);
  unsigned statedExtent(unsigned Length);
  void writeResult(const Scope &Inside, const Port *ByValue, bool ReturnsBits);
  Scope makeObjects();
  void call(const Writer &Before, const Writer &After);

  Draft &D;
  std::string Parameters = "top=kernel";
  unsigned Extent;
  /// One function indexes every array port of a type, whatever the port's direction.
  bool SharesAccessors;
  Calling Calls;
  bool HasCallerBeside;
  std::vector<Port> Ports;
  std::vector<Habit> Habits;
  const Type *Result = nullptr;

  std::vector<const Type *> WithAccessor;
};

} // namespace

/// C does not hold a caller to the size in a parameter's brackets.
unsigned Kernel::statedExtent(unsigned Length) {
  if (Calls == Calling::Shorter)
    return Length + D.between(1, 3);
  return Calls == Calling::Longer && Length > 1 ? D.between(1, Length - 1) : Length;
}

void Kernel::addArrayPort(const std::string &Name, Place Element) {
  const Type &Ty = *Element.Ty;
  const bool IsGrid = !SharesAccessors && D.percent(20);
  Place Array = Element.renamed(Name);
  Array.Ty = &arrayOf(D, IsGrid ? arrayOf(D, Ty, D.between(2, 3)) : Ty, Extent);
  const std::string Const = Array.Writable ? "" : "const ";
  const bool IsSized = IsGrid || !Ty.isRecord() || D.percent(60);
  if (SharesAccessors && Ty.isRecord()) {
    if (std::ranges::count(WithAccessor, &Ty) == 0)
      D.global("static $0 *at_$0(const $0 *all, u32 i) { return ($0 *)all + i; }", {Ty});
    WithAccessor.push_back(&Ty);
    Array.Subscript = "(*at_" + Ty.Name + "($0, $1))";
  }
  const bool IsShifted = Calls == Calling::Shifted && !SharesAccessors;
  if (IsShifted)
    Array.Subscript = "$0[(int)($1) - 1]";
  const unsigned Stated = statedExtent(Extent);
  const char *Qualifier = Calls == Calling::Exact ? D.pick({"", "__restrict "}) : "";
  Ports.push_back({Const + (IsSized ? declaration(arrayOf(D, *Array.Ty->Element, Stated), Name)
                                    : fill("$0 *$1$2", {Ty, Qualifier, Name})),
                   Array, IsShifted ? "$0 + 1" : "$0"});
  if (Ty.isRecord())
    Parameters += fill(";port=$0=$1", {Name, Stated});
}

void Kernel::addPort(const Type &Ty, bool Reads, bool Writes) {
  const std::string Name = D.name(!Writes ? "in" : Reads ? "state" : "out");
  const Place One = {"(*" + Name + ")", &Ty, Writes, Reads};
  if (!Writes && !SharesAccessors && D.percent(35))
    Ports.push_back({Ty.Name + " " + Name, {Name, &Ty, D.percent(40)}, "$0", Ty.isRecord()});
  else if (SharesAccessors || D.percent(Calls > Calling::Overlapping ? 80 : 45))
    addArrayPort(Name, One);
  else if (D.isCxx() && D.percent(70))
    Ports.push_back({fill("$0$1 &$2", {Writes ? "" : "const ", Ty, Name}), One.renamed(Name)});
  else if (D.percent(85) || !Ty.isRecord())
    Ports.push_back({One.pointer(Name), One, "&$0"});
  else {
    // A pointer that the port holds.
    D.share("typedef struct { u16 tag; $0; } To_$1;", {One.pointer("to"), Name});
    Ports.push_back({fill("To_$0 $0", {Name}), One.renamed("(*" + Name + ".to)"),
                     (D.isCxx() ? "To_" + Name : "(To_" + Name + ")") + "{1, &$0}"});
  }
}

void Kernel::addAnyPorts(const Type &Main) {
  const Type &Other =
      SharesAccessors || Calls == Calling::Overlapping || D.percent(55) ? Main : anyRecord(D, 0);
  addPort(Main, /*Reads=*/true, /*Writes=*/D.percent(35));
  addPort(Other, /*Reads=*/D.percent(40), /*Writes=*/true);
  if (D.percent(60))
    return;
  const Type &Third = D.percent(40) ? integer(D, 4) : *D.pick({&Main, &Other});
  addPort(Third, /*Reads=*/true, /*Writes=*/D.percent(30));
}

void Kernel::addRows(const Type &Row, unsigned Count) {
  const Type &All = arrayOf(D, Row, Count);
  Ports.push_back({declaration(All, "rows"), {"rows", &All}});
  Parameters += fill(";port=rows=$0", {statedExtent(Count)});
}

void Kernel::compute(const Scope &Places) {
  Scope All = Places;
  const Type &Kept = *anyPart(D, Places, [](const Place &At) { return At.Ty->isRecord(); })->Ty;
  if (D.percent(35))
    All.push_back(newLocal(D, D.percent(50) ? Kept : arrayOf(D, Kept, 3)));
  if (D.percent(15)) { // State that lasts from call to call.
    All.push_back({D.name("g"), &Kept});
    D.global("static $0 $1;", {Kept, All.back()});
  }
  // The kernel's own variables first, so that what it computes there reaches a port.
  for (size_t Target = All.size(); Target-- > 0;) {
    if (!All[Target].Writable || D.percent(7))
      continue;
    Scope Seen = All;
    for (size_t I = 0; I < All.size(); ++I)
      Seen[I].Writable = I == Target;
    if (All[Target].Ty->Kind == Type::Array && D.percent(80))
      D.loop(All[Target].Ty->Length, [&](const std::string &) { stir(D, Seen, D.between(1, 2)); });
    else
      stir(D, Seen, D.between(1, 2));
  }
}

void Kernel::writeResult(const Scope &Inside, const Port *ByValue, bool ReturnsBits) {
  if (ByValue)
    return D.line("return $0;", {ByValue->Inside});
  if (ReturnsBits) // A number that has been through a struct, padding and all.
    return D.line("u64 bits = ~(u64)k, back; struct { u8 tag; u32 value; } view; "
                  "memcpy(&view, &bits, 8); memcpy(&back, &view, 8); return back;");
  if (!Result)
    return;
  const Place Returned = newLocal(D, *Result);
  if (Result->isRecord() && !D.isCxx() && D.percent(30)) { // An optimiser knows its padding.
    D.line("memset(&$0, $1, sizeof $0);", {Returned, D.pick({"0", "0x31", "0xff"})});
    setAll(D, Returned);
  }
  const auto Number = anyPart(D, {Returned}, [](const Place &At) { return At.Ty->isNumber(); });
  D.line(assignment(*Number, anyValue(D, Inside)));
  D.line("return $0;", {Returned});
}

void Kernel::define(const std::function<void(const Scope &)> &Work) {
  Scope Inside;
  std::string List = OwnParameters;
  for (const Port &Each : Ports) {
    Inside.push_back(Each.Inside);
    List += Each.Declaration + ", ";
  }
  const auto Main = anyPart(D, Inside, [](const Place &At) { return At.Ty->isRecord(); });
  Habits = anyHabits(D, Main ? *Main->Ty : anyRecord(D, 0), Calls != Calling::Exact);
  for (const Habit &Each : Habits) {
    List += Each.Parameters;
    Parameters += Each.Extents;
  }
  const auto ByValue = std::ranges::find_if(Ports, &Port::IsRecordByValue);
  const bool ReturnsPort = ByValue != Ports.end() && D.percent(35);
  const bool ReturnsBits = !ReturnsPort && D.percent(8);
  if (ReturnsPort || ReturnsBits)
    Result = ReturnsPort ? ByValue->Inside.Ty : &integer(D, 8);
  else if (D.percent(55))
    Result = D.percent(50) ? &anyRecord(D, 0) : &integer(D, 4);
  const std::string Head = fill("$0 kernel($1u32 k)", {Result ? Result->Name : "void", List});
  const bool IsStatic = HasCallerBeside && D.percent(50);
  if (!IsStatic)
    D.share("$0$1;", {D.isCxx() && D.percent(50) ? "extern \"C\" " : "", Head});
  // A call that an optimiser has inlined no longer goes through the wrapper.
  D.define((IsStatic ? "static NOINLINE " : "NOINLINE ") + Head, [&] {
    Work(Inside);
    for (const Habit &Each : Habits)
      Each.InKernel(Inside);
    writeResult(Inside, ReturnsPort ? &*ByValue : nullptr, ReturnsBits);
  });
  D.require(Parameters);
}

/// One for each port.
Scope Kernel::makeObjects() {
  Scope Objects;
  for (const Port &Each : Ports) {
    const Type &Ty = *Each.Inside.Ty;
    std::optional<Place> Shared;
    if (Calls == Calling::Overlapping)
      Shared = anyPart(D, Objects, [&](const Place &At) { return At.Ty == &Ty && At.Addressable; });
    if (Shared && Shared->Text == "(window + 1)")
      Shared->Text = fill("(window + $0)", {D.below(3)});
    if (Shared) {
      Objects.push_back(*Shared);
    } else if (Calls == Calling::Overlapping && Objects.empty() && Ty.Kind == Type::Array) {
      D.line("$0 = $1;", {pointee("window", *Ty.Element).pointer("window"),
                          anyObject(D, arrayOf(D, *Ty.Element, Ty.Length + 2))});
      Objects.push_back({"(window + 1)", &Ty});
    } else {
      Objects.push_back(anyObject(D, Ty));
    }
  }
  return Objects;
}

void Kernel::call(const Writer &Before, const Writer &After) {
  std::string Arguments = OwnArguments;
  const Scope Objects = makeObjects();
  for (size_t I = 0; I < Ports.size(); ++I)
    Arguments += fill(Ports[I].Argument, {Objects[I]}) + ", ";
  for (const Habit &Each : Habits)
    Arguments += Each.BeforeCalls(Objects);
  D.loop(D.between(1, 3), [&](const std::string &Turn) {
    Before();
    D.line("$0kernel($1k + $2);", {Result ? Result->Name + " result = " : "", Arguments, Turn});
    if (Result)
      noteAll(D, {"result", Result});
    After();
  });
  for (const Habit &Each : Habits)
    Each.AfterCalls();
}

void Kernel::writeBench(const Writer &Before, const Writer &After) {
  if (HasCallerBeside) {
    D.share("void drive(u32 k);");
    defineEntry(D, "void drive(u32 k)", [&] { call(Before, After); });
  }
  D.startBench();
  defineMain(D, [&] { HasCallerBeside ? D.line("drive(k);") : call(Before, After); });
}

/// Gets a record from a function that shares its call with the port `hook`, which is never chosen.
static Place callBesideHook(Draft &D) {
  const Type &Ty = anyRecord(D, 0);
  D.helper(fill("$0 own(u32 k)", {Ty}), [&] {
    if (D.percent(50))
      D.block("if (k % 4)", [&] {
        D.line("$0 below = own(k - 1);", {Ty});
        stir(D, {{"below", &Ty}});
        D.line("return below;");
      });
    D.line("return $0;", {newLocal(D, Ty)});
  });
  D.helper(fill("$0 either(int mine, void (*hook)(void), u32 k)", {Ty}),
           [&] { D.line("return (mine ? own : ($0 (*)(u32))hook)(k);", {Ty}); });
  D.line("$0 hooked = either(1, hook, k);", {Ty});
  return {"hooked", &Ty};
}

/// The unit of these bit-fields is misaligned, so clang packs the type. The bytes at its end then
/// look like padding.
static const Type &recordLikePadded(Draft &D) {
  const Type &Unit = integer(D, 8);
  return record(D, {{.Ty = &integer(D, 4)},
                    {.Ty = &Unit, .Bits = 2 + D.below(6)},
                    {.Ty = &Unit, .Bits = 31},
                    {.Ty = &arrayOf(D, integer(D, 1), 4)}});
}

static void writePlainKernel(Draft &D) {
  Kernel K(D);
  K.addAnyPorts(D.Types.BitFields && D.percent(12) ? recordLikePadded(D) : anyRecord(D));
  const bool HasHook = D.percent(12);
  if (HasHook) {
    K.OwnParameters = "void (*hook)(void), ";
    K.OwnArguments = "0, ";
  }
  K.define([&](Scope Places) {
    if (HasHook)
      Places.push_back(callBesideHook(D));
    K.compute(Places);
  });
  K.writeBench();
}

/// Only its words are set and printed. The kernel also uses `padded`, the one type that IR names.
static void writeUnionKernel(Draft &D) {
  const Type &Words = arrayOf(D, integer(D, 4), D.pick({2, 4}));
  const Type &Either =
      D.KnownTypes.emplace_back(Type{.Kind = Type::Union,
                                     .Name = D.name("U"),
                                     .Size = Words.Size,
                                     .Alignment = 4,
                                     .Fields = {{.Ty = &Words, .Path = "$0.words"}}});
  D.share("typedef union { $0; struct { u8 tag; u32 value; } padded$1; } $2;",
          {declaration(Words, "words"), Words.Length > 2 ? "[2]" : "", Either});
  Kernel K(D);
  K.addAnyPorts(Either);
  K.define([&](const Scope &Ports) {
    if (D.percent(35))
      K.compute(Ports);
    std::optional<Place> First;
    for (const Place &Port : Ports) {
      const auto One = anyPart(D, {Port}, [&](const Place &At) { return At.Ty == &Either; });
      if (!One)
        continue;
      if (!First)
        First = One;
      else if (Port.Writable)
        D.line("$0 = $1;", {*One, *First});
      D.line(Port.Writable ? "$0.padded$1.value = k;" : "note($0.padded$1.value);",
             {*One, Words.Length > 2 ? "[k & 1]" : ""});
    }
  });
  K.writeBench();
}

void writeKernel(Draft &D) {
  if (!D.isCxx() && D.percent(25))
    return writeUnionKernel(D);
  D.Types.ClassFeatures = D.isCxx() ? D.pick({0, 15, 30, 50}) : 0;
  D.Types.Tags = D.isCxx() ? D.pick({0, 0, 0, 50}) : 0;
  writePlainKernel(D);
}

void writeBitFieldKernel(Draft &D) {
  D.Types.BitFields = D.between(40, 90);
  writePlainKernel(D);
}

/// Defines `NAME<W>` as HLS libraries do: the value is in a base class, cut to W bits.
static void defineNarrowTemplate(Draft &D, const std::string &Name, bool IsSigned) {
  const bool IsExact = D.percent(40);
  const std::string Word = IsSigned ? "i64" : "u64";
  D.share("template <int W> struct $0_bits { $1 VAL; };",
          {Name, IsExact
                     ? fill("$0 _BitInt(W)", {IsSigned ? "signed" : "unsigned"})
                     : fill("typename Word<(W > 16), $016, $064>::Type", {IsSigned ? "i" : "u"})});
  D.share("template <int W> struct $0 : $0_bits<W> {\n"
          "  $0() $1\n"
          "  $0(u64 v) { this->VAL = ($2)(v << (64 - W)) >> (64 - W); }\n"
          "  operator u64() const { return this->VAL; }\n"
          "};",
          {Name, D.pick({"= default;", "{ this->VAL = 0; }"}), Word});
}

void writeNarrowKernel(Draft &D) {
  const bool IsWrapped = D.isCxx();
  const bool HasOwnName = IsWrapped && D.percent(45);
  const std::string Signed = HasOwnName ? "Int" : "ap_int",
                    Unsigned = HasOwnName ? "UInt" : "ap_uint";
  if (IsWrapped) {
    D.share("template <bool Long, class A, class B> struct Word { typedef A Type; };");
    D.share("template <class A, class B> struct Word<true, A, B> { typedef B Type; };");
    defineNarrowTemplate(D, Signed, /*IsSigned=*/true);
    defineNarrowTemplate(D, Unsigned, /*IsSigned=*/false);
  }
  for (int Left = 4; Left > 0; --Left) {
    const bool IsSigned = D.percent(50);
    const unsigned Bits = D.between(IsSigned ? 2 : 1, D.pick({8, 20, IsWrapped ? 64 : 100}));
    const std::string Name = IsWrapped
                                 ? fill("$0<$1>", {IsSigned ? Signed : Unsigned, Bits})
                                 : fill("$0 _BitInt($1)", {IsSigned ? "signed" : "unsigned", Bits});
    D.Types.Favourites.push_back(&number(
        D, {.Kind = IsWrapped ? Type::Wrapped : Type::Integer, .Name = Name, .Bits = Bits}));
  }
  if (HasOwnName && D.percent(60)) { // A number of several words.
    D.share("template <int W> struct Wide { u64 word[W / 64]; Wide() = default;\n"
            "  Wide(u64 v) { FOR(i, W / 64) word[i] = v + i; }\n"
            "  operator u64() const { return word[0] * 3 + word[W / 64 - 1]; } };");
    D.Types.Favourites.insert(
        D.Types.Favourites.end(), 3,
        &number(D, {.Kind = Type::Wrapped, .Name = D.pick({"Wide<128>", "Wide<192>"})}));
  }
  D.Types.BitFields = D.pick({0, 0, 20});
  writePlainKernel(D);
}

/// Returns the name of a FIFO template with room for 16 elements, or fewer for a write that
/// must not block.
static std::string defineStream(Draft &D) {
  const std::string Name = D.pick({"stream", "ac_channel", "Fifo"});
  D.share("$1template <class T> class $0 {\n"
          "  T slot[16]; u32 head = 0, tail = 0;\n"
          "public:\n"
          "  $0() {}\n"
          "  $0(int count, T v) { while (count--) write(v); }\n"
          "  bool full() const { return tail - head >= $3; }\n"
          "  bool write_nb(const T &v) { return tail - head < $3 && (write(v), true); }\n"
          "  bool empty() const { return head == tail; }\n"
          "  void write(const T &v) { slot[tail++ % 16] = v; }\n"
          "  T read() { return slot[head++ % 16]; }\n"
          "};$2",
          {Name, Name == "stream" ? "namespace hls { " : "", Name == "stream" ? " }" : "",
           D.pick({2, 4, 16})});
  return Name == "stream" ? "hls::stream" : Name;
}

void writeStreamKernel(Draft &D) {
  D.Types.BitFields = D.pick({0, 0, 40});
  const std::string Stream = defineStream(D);
  D.Types.Tags = D.pick({0, 0, 70});
  // After a tag, this travels in the second of two registers.
  const Type &In = D.Types.Tags && D.percent(60) ? record(D, {{&integer(D, 8)}}) : anyRecord(D);
  const Type &Out = D.percent(50) ? In : anyRecord(D, 0);
  const unsigned Beats = D.between(1, 8);
  const bool HasFeedback = D.percent(20);
  if (HasFeedback)
    D.global("static $0<u32> feedback($1, $2);", {Stream, D.between(1, 2), D.between(1, 7)});
  Kernel K(D);
  K.OwnParameters = fill("$0<$1> &source, $0<$2> &sink, ", {Stream, In, Out});
  K.OwnArguments = "source, sink, ";
  if (D.percent(50))
    K.addPort(In, /*Reads=*/true, /*Writes=*/D.percent(50));
  K.define([&](Scope Places) {
    std::string From = "source";
    if (HasFeedback)
      D.line("k += feedback.read(), feedback.write(k % 8);");
    if (D.percent(40)) { // A stage of a dataflow region.
      D.helper(fill("void stage($0<$1> &from, $0<$1> &to, u32 k)", {Stream, In}), [&] {
        D.loop(Beats, [&](const std::string &) {
          D.line("$0 beat = from.read();", {In});
          stir(D, {{"beat", &In}});
          D.line("to.write(beat);");
        });
      });
      D.line("$0<$1> between;", {Stream, In});
      D.line("stage(source, between, k);");
      From = "between";
    }
    D.block(D.percent(50) ? "while (!" + From + ".empty())" : fill("FOR(turn, $0)", {Beats}), [&] {
      D.line("$0 beat = $1.read();", {In, From});
      Places.push_back({"beat", &In});
      if (&Out != &In)
        Places.push_back(newLocal(D, Out));
      stir(D, Places, D.between(1, 3));
      D.line(D.percent(25) ? "$0k += sink.write_nb($1);" : "$0sink.write($1);",
             {D.percent(25) ? "if (" + anyCondition(D, Places) + ") " : "", Places.back()});
    });
  });
  K.writeBench(
      [&] {
        D.line("$0<$1> source; $0<$2> sink;", {Stream, In, Out});
        D.loop(Beats, [&](const std::string &) { D.line("source.write($0);", {newLocal(D, In)}); });
      },
      [&] {
        D.block("while (!sink.empty())", [&] {
          D.line("$0 beat = sink.read();", {Out});
          noteAll(D, {"beat", &Out});
        });
      });
}

void writeKernelAround(Draft &D, const Type &Main, const std::function<void(const Place &)> &Work) {
  Kernel K(D);
  K.addPort(Main, /*Reads=*/true, /*Writes=*/true);
  K.define([&](const Scope &Ports) {
    Work(*anyPart(D, Ports, [&](const Place &At) { return At.Ty == &Main; }));
  });
  K.writeBench();
}

void writeKernelOfRows(Draft &D, const Type &Row, unsigned Count, const Writer &Work) {
  Kernel K(D);
  K.addRows(Row, Count);
  K.define([&](const Scope &) { Work(); });
  K.writeBench();
}

void writeDynamicKernel(Draft &D) {
  writeKernelAround(D, anyRecord(D, 0), [&](const Place &Port) {
    const unsigned Parts = D.pick({1, 1, 2, 2, 3});
    if (Parts & 1)
      callVirtually(D, Port);
    if (Parts & 2)
      growNodes(D, {Port});
  });
}

} // namespace rmstruct::families
