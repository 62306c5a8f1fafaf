//===- StructsGenerator.h - Random C programs about structs ---------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_STRUCTSGENERATOR_H
#define RMSTRUCT_FUZZ_STRUCTS_STRUCTSGENERATOR_H

#include <cstdint>
#include <string>

namespace rmstruct {

/// A self-contained C program that ends, prints its state and has no undefined behaviour.
/// The text depends on \p Seed alone.
std::string generateStructsProgram(uint64_t Seed);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_STRUCTS_STRUCTSGENERATOR_H
