//===- Blocks.cpp - Statements on the bytes of any record or array --------===//

#include "fuzz/structs/families/Code.h"

namespace rmstruct::families {

static bool hasPlainBytes(const Place &At) {
  return At.Addressable && At.Space.empty() && At.Length.empty() && At.Subscript == "$0[$1]";
}

static bool isPlainArray(const Place &At) {
  return At.Ty->Kind == Type::Array && At.Ty->Name.empty() && hasPlainBytes(At);
}

/// A run-time number of elements, to a run-time place.
static bool moveElements(Draft &D, const Scope &Places) {
  const auto To =
      anyPart(D, Places, [](const Place &At) { return At.Writable && isPlainArray(At); });
  const auto From = anyPart(D, Places, [&](const Place &At) {
    return To && At.Readable && isPlainArray(At) && At.Ty->Element == To->Ty->Element;
  });
  if (!From)
    return false;
  const unsigned Count = D.between(1, std::min(To->Ty->Length, From->Ty->Length));
  D.line("memmove($0 + $1, $2, $3 * sizeof *$0);",
         {*To, hidden(D, fill("k % $0", {To->Ty->Length - Count + 1})), *From,
          hidden(D, std::to_string(Count))});
  return true;
}

/// The address of a member, unlike the pointer that it decays to, may lead on to the next members.
static bool leaveMember(Draft &D, const Scope &Places) {
  const auto Whole = anyPart(D, Places, [](const Place &At) {
    return At.Ty->Kind == Type::Record && At.Writable && At.Readable && hasPlainBytes(At);
  });
  if (!Whole)
    return false;
  const Members &Fields = Whole->Ty->Fields;
  size_t Index = D.below(Fields.size());
  while (Index > 0 && Fields[Index].Ty->Kind != Type::Array && D.percent(70))
    --Index;
  const Member &First = Fields[Index];
  if (First.Bits)
    return false;
  const Place Start = Whole->member(First);
  const std::string Offset = fill("__builtin_offsetof($0, $1)", {*Whole->Ty, First.Name});
  const bool IsOfNumbers = isPlainArray(Start) && First.Ty->Element->isNumber();
  D.block("", [&] {
    const std::string Rest = hidden(D, fill("sizeof($0) - $1", {*Whole->Ty, Offset}));
    if (D.Types.Dense && IsOfNumbers && D.percent(40)) {
      // An optimiser may give the subscript and the wider access one address.
      D.line("size_t index = k % $0; u8 wide[sizeof($1)];", {First.Ty->Length, *Whole->Ty});
      D.line("size_t skipped = index * sizeof *$0; note($0[index]);", {Start});
      D.line("memcpy(wide, (char *)$0 + $1 + skipped, $2 - skipped);",
             {Whole->address(), Offset, Rest});
      return D.line("note(wide[$0 - skipped - 1]);", {Rest});
    }
    const std::string Address = D.percent(50) ? "&" + Start.Text : relayed(D, "&" + Start.Text);
    if (IsOfNumbers && D.percent(50))
      D.line("for ($0 *each = ($0 *)$1; each != ($0 *)$1 + $2; each++) note(*each);",
             {*First.Ty->Element, Address, First.Ty->Length});
    D.line(D.Types.Dense && D.percent(50) ? "fwrite($0, 1, $1, stdout);" : "memset($0, 0, $1);",
           {Address, Rest});
  });
  return true;
}

bool useBlock(Draft &D, const Scope &Places) {
  // The bytes of a base class may hold members of the derived one.
  if (D.Types.ClassFeatures)
    return false;
  return D.percent(50) ? moveElements(D, Places) : leaveMember(D, Places);
}

} // namespace rmstruct::families
