//===- Classes.cpp - What only C++ does with records ----------------------===//

#include "fuzz/structs/families/Writers.h"

#include <set>

namespace rmstruct::families {

static Place anyRecordIn(Draft &D, const Scope &Objects) {
  return *anyPart(D, Objects, [](const Place &At) { return At.Ty->isRecord(); });
}

static void captureInLambda(Draft &D, const Scope &Objects) {
  const Place ByReference = anyRecordIn(D, Objects), ByCopy = anyRecordIn(D, Objects);
  const std::string Name = D.name("lambda");
  D.block(
      fill("auto $0 = [&to = $1, copy = $2](u32 k) mutable", {Name, ByReference, ByCopy}),
      [&] { stir(D, {{"to", ByReference.Ty}, {"copy", ByCopy.Ty}}, 2); }, "};");
  D.global("template <class F> $1void $0_twice(F $2f, u32 k) { f(k), f(k + 1); }",
           {Name, D.pick({"", "NOINLINE "}), D.pick({"", "&"})});
  D.line("$0_twice($0, k);", {Name});
}

static void swapByTemplate(Draft &D, const Scope &Objects) {
  const Place A = anyRecordIn(D, Objects);
  const Place B = *anyPart(D, Objects, [&](const Place &At) { return At.Ty == A.Ty; });
  const std::string Name = D.name("exchange");
  D.global(
      D.pick(
          {"template <class T> void $0(T &a, T &b) { T t = static_cast<T &&>(a); a = b; b = t; }",
           "template <class T> T &$0(T &a, const T &b) { return a = T(b); }"}),
      {Name});
  D.line("$0($1, $2);", {Name, A, B});
}

/// A destructor that works through a reference while the stack unwinds.
static void throwPastGuard(Draft &D, const Scope &Objects) {
  const Place Guarded = anyRecordIn(D, Objects), Thrown = anyRecordIn(D, Objects);
  const std::string Name = D.name("Guard");
  D.define(
      "struct " + Name,
      [&] {
        D.line("$0 &held; u32 k;", {*Guarded.Ty});
        D.block("~" + Name + "()", [&] { stir(D, {{"held", Guarded.Ty}}); });
      },
      "};");
  D.helper(fill("$0 risk_$1($0 value, u32 k)", {*Thrown.Ty, Name}), [&] {
    D.line("if ($0) throw value;", {anyCondition(D)});
    stir(D, {{"value", Thrown.Ty}});
    D.line("return value;");
  });
  D.block("try", [&] {
    D.line("$0 guard{$1, k};", {Name, Guarded});
    D.line("$0 = risk_$1($0, k);", {Thrown, Name});
  });
  D.block(fill("catch ($0 $1caught)", {*Thrown.Ty, D.pick({"", "&"})}),
          [&] { noteAll(D, {"caught", Thrown.Ty}); });
}

static void selectByMemberPointer(Draft &D, const Scope &) {
  const Type &Ty = D.percent(50) ? anyNumber(D) : anyRecord(D, 0);
  Members Fields = {{&anyNumber(D)}};
  const Member A = insertAnywhere(D, Fields, {&Ty}), B = insertAnywhere(D, Fields, {&Ty});
  const Place Object = anyObject(D, record(D, Fields));
  withValues(D,
             {{Object.Ty->Name + " &object", Object.Text},
              {fill("$0 $1::*which", {Ty, *Object.Ty}),
               fill("$0 ? &$1::$2 : &$1::$3", {anyCondition(D), *Object.Ty, A.Name, B.Name})}},
             [&] { stir(D, {{"(object.*which)", &Ty}}); });
}

static void iterate(Draft &D, const Scope &Objects) {
  const Place Array = anyObject(D, arrayOf(D, *Objects.front().Ty, D.between(2, 4)));
  const std::string Name = D.name("Range");
  D.global("template <class T> struct $0 {\n"
           "  struct Cursor { T *base; u32 at;\n"
           "    T &operator*() const { return base[at]; } void operator++() { ++at; }\n"
           "    bool operator!=(Cursor o) const { return base + at != o.base + o.at; } };\n"
           "  T *first; u32 count;\n"
           "  Cursor begin() const { return {first, 0}; } Cursor end() const { return {first, "
           "count}; }\n"
           "};",
           {Name});
  D.block(fill("for (auto &item : $0<$1>{$2, $3})",
               {Name, *Array.Ty->Element, Array, Array.Ty->Length}),
          [&] { stir(D, {{"item", Array.Ty->Element}, Objects.back()}); });
}

void writeClasses(Draft &D) {
  D.Types.ClassFeatures = D.between(25, 60);
  const Type &Ty = anyRecord(D);
  defineMain(D, [&] {
    const Scope Objects = {anyObject(D, Ty), anyObject(D, Ty)};
    stir(D, Objects, D.between(1, 2));
    D.pick({captureInLambda, swapByTemplate, throwPastGuard, selectByMemberPointer, iterate})(
        D, Objects);
  });
}

namespace {

struct Class {
  std::string Name;
  /// Its data members, inherited ones too.
  Scope State{};
  /// The interfaces that it derives from. Each has one method.
  std::set<unsigned> Interfaces{};
};

class Hierarchy {
public:
  Hierarchy(Draft &D, const Type &Argument) : D(D), Argument(Argument), ByValue(D.percent(50)) {
    const unsigned Count = D.between(1, 2);
    std::vector<Class> Roots;
    if (Count == 2 && D.percent(20))
      Roots.push_back(defineClass({}, "", {}));
    for (unsigned I = 0; I < Count; ++I)
      Interfaces.push_back(defineClass(Roots, "virtual ", I));
    for (int Left = D.between(2, 3); Left > 0; --Left) {
      std::vector<Class> Bases;
      for (unsigned I : D.shuffled(Count))
        if (Bases.empty() || D.percent(70))
          Bases.push_back(Interfaces[I]);
      if (!Leaves.empty() && D.percent(30))
        Bases = {D.pick(Leaves)};
      Leaves.push_back(defineClass(Bases, "", {}));
    }
  }

  void use(const Place &Value);

private:
  std::string head(unsigned Interface) const {
    return fill(ByValue ? "$0 run$1($0 value, u32 k)" : "void run$1($0 &value, u32 k)",
                {Argument, Interface});
  }
  void defineMethod(const Class &Owner, const std::string &Head);
  Class defineClass(const std::vector<Class> &Bases, const char *Derivation,
                    std::optional<unsigned> Declares);

  Draft &D;
  const Type &Argument;
  bool ByValue;
  std::vector<Class> Interfaces, Leaves;
};

} // namespace

void Hierarchy::defineMethod(const Class &Owner, const std::string &Head) {
  D.block(Head, [&] {
    Scope Seen = Owner.State;
    Seen.push_back({"value", &Argument});
    stir(D, Seen);
    D.line("note($0 + $1);", {D.below(100), anyValue(D, Seen)});
    if (ByValue)
      D.line("return value;");
  });
}

Class Hierarchy::defineClass(const std::vector<Class> &Bases, const char *Derivation,
                             std::optional<unsigned> Declares) {
  Class New{D.name("C")};
  std::string Head = "struct " + New.Name;
  for (const Class &Base : Bases) {
    Head += fill("$0 $1$2", {&Base == &Bases.front() ? " :" : ",", Derivation, Base.Name});
    New.State.insert(New.State.end(), Base.State.begin(), Base.State.end());
    New.Interfaces.insert(Base.Interfaces.begin(), Base.Interfaces.end());
  }
  D.define(
      Head,
      [&] {
        if (D.percent(Declares ? 50 : 85)) {
          const Type &Ty = D.percent(50) ? anyNumber(D) : Argument;
          const Place Data =
              New.State.emplace_back(Place{D.name("d"), D.percent(25) ? &arrayOf(D, Ty, 3) : &Ty});
          D.line("$0;", {declaration(*Data.Ty, Data.Text)});
          D.block(fill("$0(u32 k = $1)", {New.Name, D.below(50)}), [&] { setAll(D, Data); });
        }
        if (Bases.empty() || D.percent(40))
          D.line("virtual ~$0() { note($1); }", {New.Name, D.below(100)});
        for (unsigned I : New.Interfaces)
          defineMethod(New, head(I) + " override");
        if (Declares && D.percent(70))
          D.line("virtual $0 = 0;", {head(*Declares)});
        else if (Declares)
          defineMethod(New, "virtual " + head(*Declares));
      },
      "};");
  if (Declares)
    New.Interfaces.insert(*Declares);
  return New;
}

void Hierarchy::use(const Place &Value) {
  std::vector<std::string> Tables(Interfaces.size()), Deletions;
  for (const Class &Leaf : Leaves) {
    const std::string Name = D.name("o");
    const unsigned Home = D.below(4);
    D.line(Home == 0   ? "$0 *$1 = new $0;"
           : Home == 1 ? "$0 $1_all[2], *$1 = &$1_all[k & 1];"
                       : "$0 $1_one, *$1 = &$1_one;",
           {Leaf.Name, Name});
    if (Home == 0)
      Deletions.push_back(fill("delete static_cast<$0 *>($1);",
                               {Interfaces[*Leaf.Interfaces.rbegin()].Name, Name}));
    for (unsigned I : Leaf.Interfaces)
      append(Tables[I], ", ", Name);
  }
  for (unsigned I = 0; I < Tables.size(); ++I) {
    if (Tables[I].empty())
      continue;
    const std::string Table = D.name("table");
    D.line("$0 *$1[] = {$2};", {Interfaces[I].Name, Table, Tables[I]});
    D.loop(D.between(3, 5), [&](const std::string &Turn) {
      D.line("$0 *object = $1[($2 + k) % (sizeof $1 / sizeof *$1)];",
             {Interfaces[I].Name, Table, Turn});
      const std::string Callee =
          fill(D.percent(90) ? "object->run$0" : "(object->*&$1::run$0)", {I, Interfaces[I].Name});
      D.line(ByValue ? "$0 = $1($0, k + $2);" : "$1($0, k + $2);", {Value, Callee, Turn});
      if (D.percent(8))
        D.line("note(!dynamic_cast<$0 *>(object));", {D.pick(Leaves).Name});
    });
  }
  for (const std::string &Deletion : Deletions)
    D.line(Deletion);
}

void callVirtually(Draft &D, const Place &Argument) {
  Hierarchy Classes(D, *Argument.Ty);
  // The destructors run at the end of this block.
  D.block("", [&] { Classes.use(Argument); });
}

void writeVirtualCalls(Draft &D) {
  const Type &Ty = anyRecord(D, 0);
  defineMain(D, [&] { callVirtually(D, anyObject(D, Ty)); });
}

} // namespace rmstruct::families
