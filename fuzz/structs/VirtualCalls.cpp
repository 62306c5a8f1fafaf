//===- VirtualCalls.cpp - Hierarchies of classes, and calls through them --===//

#include "fuzz/structs/Functions.h"

#include <memory>

namespace rmstruct::structs {
namespace {

struct Class {
  std::string Name;
  /// Its data members, inherited ones too.
  std::vector<Variable> State{};
  /// The interfaces that it derives from. Each has one method, and a link for a list.
  std::set<unsigned> Interfaces{};
};

/// Both the source and the bench see its classes.
class Hierarchy {
public:
  explicit Hierarchy(Program &P, unsigned Count) : P(P), Method(drawPlainSignature(P)) {
    // A body inside a class is ahead of all globals.
    Method.IsPure = P.percent(60);
    std::vector<Class> Roots;
    if (Count == 2 && P.percent(20))
      Roots.push_back(defineClass({}, "", {}));
    for (unsigned I = 0; I < Count; ++I)
      Interfaces.push_back(defineClass(Roots, "virtual ", I));
    for (int Left = P.pick({1, 2, 2, 2, 3}); Left > 0; --Left) {
      std::vector<Class> Bases;
      for (const unsigned I : P.shuffled(Count))
        if (Bases.empty() || P.percent(70))
          Bases.push_back(Interfaces[I]);
      if (!Leaves.empty() && P.percent(30))
        Bases = {P.pick(Leaves)};
      Leaves.push_back(defineClass(Bases, "", {}));
    }
  }

  void callThroughTables();
  void callAlongList();
  /// \p Object is a pointer to the interface \p I.
  void callOn(const std::string &Object, unsigned I);

  std::vector<Class> Interfaces, Leaves;

private:
  Class defineClass(const std::vector<Class> &Bases, const char *Derivation,
                    std::optional<unsigned> Declares);

  Program &P;
  Function &Method;
};

} // namespace

Class Hierarchy::defineClass(const std::vector<Class> &Bases, const char *Derivation,
                             std::optional<unsigned> Declares) {
  Class New{P.name("C")};
  std::string Head = "struct " + New.Name, Body;
  for (const Class &Base : Bases) {
    Head += fill("$0 $1$2", {&Base == &Bases.front() ? " :" : ",", Derivation, Base.Name});
    New.State.insert(New.State.end(), Base.State.begin(), Base.State.end());
    New.Interfaces.insert(Base.Interfaces.begin(), Base.Interfaces.end());
  }
  if (P.percent(Declares ? 50 : 85)) {
    const Type &Ty = P.percent(50) ? anyNumberType(P) : anyRecordAtHand(P);
    Variable Data = named(P, P.name("d"), P.percent(25) ? arrayOf(P, Ty, 3) : Ty);
    Data.Lifetime = Caller;
    New.State.push_back(Data);
    Body += declaration(*Data.Ty, Data.Text) + ";\n";
    Body += P.function(fill("$0(u32 k = $1)", {New.Name, P.below(50)}), [&] {
      P.Open.IsPure = true;
      setAll(P, Data);
    }) + "\n";
  }
  if (Bases.empty() || P.percent(40))
    Body += P.IsQuiet ? fill("virtual ~$0() {}\n", {New.Name})
                      : fill("virtual ~$0() { note($1); }\n", {New.Name, P.below(100)});
  std::set<unsigned> Defined = New.Interfaces;
  if (Declares) {
    New.Interfaces.insert(*Declares);
    Body += fill("$0 *next$1;\n", {New.Name, *Declares});
    if (P.percent(70))
      Body += fill("virtual $0 = 0;\n", {header(Method, fill("run$0", {*Declares}))});
    else
      Defined.insert(*Declares);
  }
  for (const unsigned I : Defined) {
    const std::string Inside = "virtual " + header(Method, fill("run$0", {I}));
    Body += (Method.IsPure ? definition(P, Method, Inside, New.State) : Inside + ";") + "\n";
  }
  P.share("$0 {\n$1};", {Head, Body});
  if (!Method.IsPure)
    for (const unsigned I : Defined)
      P.global(definition(P, Method, header(Method, fill("$0::run$1", {New.Name, I})), New.State));
  return New;
}

void Hierarchy::callOn(const std::string &Object, unsigned I) {
  call(P, Method,
       fill(P.percent(90) ? "$0->run$1" : "($0->*&$2::run$1)", {Object, I, Interfaces[I].Name}));
  if (P.percent(8))
    reveal(P, fill("!dynamic_cast<$0 *>($1)", {P.pick(Leaves).Name, Object}));
}

static void declareWithNew(Program &P, const std::string &Class, const std::string &Name) {
  P.line(P.New == "new" ? "$0 *$1 = $2 $0;" : "$0 *$1 = $2 $0; if (!$1) abort();",
         {Class, Name, P.New});
}

void Hierarchy::callThroughTables() {
  std::vector<std::string> Tables(Interfaces.size());
  for (const Class &Leaf : Leaves) {
    const std::string Name = P.name("o");
    if (P.percent(25)) {
      declareWithNew(P, Leaf.Name, Name);
      P.releaseAtEnd(fill("delete static_cast<$0 *>($1);",
                          {Interfaces[*Leaf.Interfaces.rbegin()].Name, Name}));
    } else {
      P.line(P.percent(35) ? "$0 $1_all[2], *$1 = &$1_all[k & 1];" : "$0 $1_one, *$1 = &$1_one;",
             {Leaf.Name, Name});
    }
    for (const unsigned I : Leaf.Interfaces)
      append(Tables[I], ", ", Name);
  }
  for (unsigned I = 0; I < Tables.size(); ++I) {
    if (Tables[I].empty())
      continue;
    const std::string Table = P.name("table");
    P.line("$0 *$1[] = {$2};", {Interfaces[I].Name, Table, Tables[I]});
    P.loop(P.between(3, 5), [&](const std::string &Turn) {
      P.line("$0 *$1_at = $1[($2 + k) % (sizeof $1 / sizeof *$1)];",
             {Interfaces[I].Name, Table, Turn});
      callOn(Table + "_at", I);
      observeLocals(P);
    });
  }
}

/// The nodes are of several classes, and come from the heap.
void Hierarchy::callAlongList() {
  const std::string Head = P.name("head");
  P.line("$0 *$1 = 0;", {Interfaces[0].Name, Head});
  P.loop(P.between(1, 2), [&](const std::string &) {
    for (const Class &Leaf : Leaves) {
      const std::string Name = P.name("o");
      declareWithNew(P, Leaf.Name, Name);
      P.line("$0->next0 = $1, $1 = $0;", {Name, Head});
    }
  });
  P.releaseAtEnd(fill("while ($0) { auto *rest = $0->next0; delete $0; $0 = rest; }", {Head}));
  P.block(
      fill("for (auto *$0_at = $0; $0_at; $0_at = $0_at->next0)", {Head}),
      [&] {
        callOn(Head + "_at", 0);
        observeLocals(P);
      },
      4);
}

static bool callVirtually(Program &P) {
  // Each class has its own bodies, which therefore stay short.
  P.NestingLeft = 0;
  // The destructors run at the end of this block.
  P.block("", [&] {
    if (P.percent(30))
      Hierarchy(P, 1).callAlongList();
    else
      Hierarchy(P, P.between(1, 2)).callThroughTables();
  });
  return true;
}

Parameter polymorphicParameter(Program &P) {
  std::shared_ptr<Hierarchy> Classes;
  P.NestingLeft = 0;
  P.function("", [&] { Classes = std::make_shared<Hierarchy>(P, 1); });
  const std::string Name = P.name("filter");
  return {.Declaration = fill("$0 &$1", {Classes->Interfaces[0].Name, Name}),
          .Work = [=] { Classes->callOn("(&" + Name + ")", 0); },
          .Argument =
              [=, &P](Call &Made) {
                const Class Given = P.pick(Classes->Leaves);
                P.line("$0 $1;", {Given.Name, Name});
                Made.Finally.emplace_back([=, &P] {
                  for (const Variable &Data : Given.State)
                    noteAll(P, named(P, Name + "." + Data.Text, *Data.Ty));
                });
                return Name;
              }};
}

StatementKinds virtualCallStatements() {
  static constexpr StatementKind Kinds[] = {{Feature::VirtualCalls, 4, callVirtually, 5}};
  return Kinds;
}

} // namespace rmstruct::structs
