//===- Functions.h - Random signatures, definitions and calls -------------===//
//
// A kernel, a library's export, a method and a helper are all drawn here, so any of them may have
// any kind of parameter, and any statement in its body.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FUNCTIONS_H
#define RMSTRUCT_FUZZ_STRUCTS_FUNCTIONS_H

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {

/// By value, by address or as an array. The rights say which way the data goes.
Parameter dataParameter(Program &P, const Function &F, const Type &Ty, Rights May);
/// A pointer or a reference to one object.
Parameter objectParameter(Program &P, const Function &F, const Type &Ty, Rights May = {});
/// A record by value or by address. Its declaration needs no definition of a type.
Parameter plainParameter(Program &P, const Function &F);
Parameter anyParameter(Program &P, const Function &F);
Parameter variadicParameter(Program &P);
Parameter streamParameter(Program &P, const Function &F, bool IsInput);
Parameter polymorphicParameter(Program &P);
/// Gives \p F, which has one caller, things to do with that caller that a wrapper could get wrong.
void addHabits(Program &P, Function &F);

/// Finds or makes the object for one parameter of \p F.
Place objectToPass(Program &P, const Function &F, Call &Made, const Type &Ty, bool Writable = true);
/// Tells the pass the length of an array port, if \p F is a kernel.
void stateExtent(Program &P, const Function &F, const std::string &Port, unsigned Extent);

/// These have no name and no definition yet.
Function &drawSignature(Program &P);
Function &drawPlainSignature(Program &P);
std::string header(const Function &F, const std::string &Declarator);
/// The text of one body of \p F under \p Head. It sees \p Fields, as a method does.
std::string definition(Program &P, Function &F, const std::string &Head,
                       const std::vector<Variable> &Fields = {});
/// Defines a new function that any later statement may call.
Function &addFunction(Program &P);
/// Defines `Ty NAME(u32 k)`, whose result depends on `k` alone, and returns its name.
std::string addPureFunction(Program &P, const Type &Ty, const std::string &Prefix);
/// The members of `*this` in a method of \p Class.
std::vector<Variable> membersOfThis(const Program &P, const Type &Class);

/// Without \p Callee, it calls one of the names of \p F, perhaps through a pointer.
void call(Program &P, const Function &F, std::string Callee = "");

/// Defines a function that works on a part of an array, and returns the writer of two calls that
/// run at once. It is the kernel if its name is `kernel`.
Writer addConcurrentFunction(Program &P, const std::string &Name);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_FUNCTIONS_H
