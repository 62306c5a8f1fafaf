//===- SynthesisMacro.h - Compile a design as a synthesis tool sees it ----===//
//
// Such a tool defines `__SYNTHESIS__`. But the public headers of its integers and
// streams are models for simulation, which do not compile with that. So the macro
// is defined, and those headers are read with another name in its place.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_DRIVER_SYNTHESISMACRO_H
#define RMSTRUCT_DRIVER_SYNTHESISMACRO_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace rmstruct {

/// Hides the macro from those headers and from all that they include, and wherever it is tested
/// only for an `#error`. Sets \p IsSeen if any other text has it. No file has been read yet.
void hideSynthesisMacroFromModels(clang::Preprocessor &Source, bool &IsSeen);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_SYNTHESISMACRO_H
