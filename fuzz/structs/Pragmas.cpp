//===- Pragmas.cpp - #pragma HLS, which changes no behaviour --------------===//

#include "fuzz/structs/Pragmas.h"

#include <cctype>

namespace rmstruct::structs {

/// In a pattern, `$0` is \p Name and `$1` is \p Number, or else a small constant.
static void addPragma(Program &P, unsigned Chance, std::initializer_list<const char *> Patterns,
                      const std::string &Name = "", unsigned Number = 0) {
  if (!P.uses(Feature::Pragmas, Chance))
    return;
  const std::string Value =
      Number ? std::to_string(Number) : P.pick({"1", "2", "4", "TWO", "2*TWO"});
  std::string Text = P.anyText(Patterns, {Name, Value});
  if (P.percent(50))
    for (size_t I = 0; I < Text.size() && Text[I] != ' '; ++I)
      Text[I] = char(std::toupper(Text[I]));
  Text.insert(0, P.percent(90) ? "HLS " : "hls ");
  P.line(P.percent(90) ? "#pragma $0" : "_Pragma(\"$0\")", {Text});
}

void addFunctionPragma(Program &P) {
  addPragma(P, 45,
            {"inline", "inline off", "inline off", "inline recursive", "dataflow", "dataflow",
             "pipeline II=$1", "latency min=1 max=$1",
             "allocation operation instances=mul limit=$1", "expression_balance off",
             "interface ap_ctrl_none port=return", "no_such_directive"});
}

void addLoopPragma(Program &P) {
  addPragma(P, 50,
            {"pipeline", "pipeline II=$1", "pipeline II = $1 rewind", "pipeline off", "unroll",
             "unroll factor=$1", "loop_tripcount min=1 max=$1", "loop_flatten off", "loop_merge",
             "dataflow"});
}

void addVariablePragma(Program &P, const std::string &Name, const Type &Ty) {
  const Type *Element = &Ty;
  while (Element->isPlainArray())
    Element = Element->Element;
  // A longer aggregate takes LLVM's code generator seconds.
  constexpr unsigned MaxAggregateScalars = 12;
  if (Element->isRecord() && Element->Scalars <= MaxAggregateScalars && Element->Alignment <= 16)
    addPragma(P, 25,
              {"aggregate variable=$0", "aggregate variable=$0 compact=bit",
               "aggregate variable=$0 compact=byte", "aggregate variable=$0 compact=none",
               "disaggregate variable=$0", "data_pack variable=$0"},
              Name);
  if (Ty.isPlainArray())
    addPragma(P, 35,
              {"array_partition variable=$0 complete dim=0",
               "array_partition variable=$0 cyclic factor=$1",
               "array_partition variable=$0 type=block factor=$1 dim=1",
               "array_reshape variable=$0 complete",
               "bind_storage variable=$0 type=ram_2p impl=bram",
               "dependence variable=$0 inter true", "stream variable=$0 depth=$1"},
              Name);
}

void addStreamPragma(Program &P, const std::string &Name) {
  addPragma(P, 70, {"stream variable=$0 depth=$1", "stream variable=$0 type=fifo depth=$1"}, Name,
            P.pick({8, 16}));
}

void addDepthPragma(Program &P, const std::string &Name, unsigned Extent) {
  addPragma(P, 100,
            {"interface m_axi port=$0 depth=$1",
             "interface mode=m_axi port=$0 depth=$1 offset=slave bundle=gmem",
             "interface ap_fifo port=$0 depth=$1"},
            Name, Extent);
}

void addInterfacePragma(Program &P, const std::string &Name, bool IsArray) {
  if (IsArray)
    addPragma(P, 30, {"interface axis port=$0", "interface bram port=$0"}, Name);
  else
    addPragma(P, 30,
              {"interface s_axilite port=$0", "interface ap_none port=$0", "stable variable=$0"},
              Name);
}

} // namespace rmstruct::structs
