//===- Pragmas.h - #pragma HLS, which changes no behaviour ----------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_PRAGMAS_H
#define RMSTRUCT_FUZZ_STRUCTS_PRAGMAS_H

#include "fuzz/structs/Program.h"

namespace rmstruct::structs {

/// Each may add a pragma here: at the start of a body, or after the declaration of \p Name.
void addFunctionPragma(Program &P);
void addLoopPragma(Program &P);
void addVariablePragma(Program &P, const std::string &Name, const Type &Ty);
void addStreamPragma(Program &P, const std::string &Name);
void addInterfacePragma(Program &P, const std::string &Name, bool IsArray);
void addDepthPragma(Program &P, const std::string &Name, unsigned Extent);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_PRAGMAS_H
