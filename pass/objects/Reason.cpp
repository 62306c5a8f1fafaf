//===- Reason.cpp - Why a variable is merged or packed --------------------===//

#include "objects/Reason.h"

#include <iterator>

namespace rmstruct {

const ReasonText &describe(Reason Why) {
  static constexpr ReasonText Texts[] = {
      {"", "", ""},
      {"requested", "packing was requested", "remove the request to have it split"},
      {"va-list", "the ABI fixes the layout of a va_list", "nothing needs to change"},
      {"visible-symbol", "other modules can see it",
       "make it static, or flatten the whole program at once"},
      {"fixed-placement", "a section, an alias or an attribute fixes its place in memory",
       "remove the attribute, or copy the variable to an ordinary one"},
      {"foreign-call", "its address goes to code outside this module, or to an unknown callee",
       "link that code in, pass it a copy, or call the function directly"},
      {"fixed-signature", "it is passed to a function whose signature cannot change",
       "make the function static and not variadic, or call it directly"},
      {"address-as-integer", "its address is used as an integer",
       "keep a pointer or an array index instead"},
      {"pointer-escapes", "a pointer to it is kept where the pass cannot follow it",
       "keep the pointer in a pointer variable or field that is not itself packed or in a union"},
      {"bytes-observed", "bytes of several fields are used as one block",
       "work on one member at a time, and name the member"},
      {"atomic-access", "one atomic operation covers several fields",
       "make each field atomic by itself"},
      {"unlike-copy", "a copy of run-time length, or one that may overlap, joins unlike layouts",
       "copy whole elements of one type, or give the copy a constant length"},
      {"mixed-layouts", "one pointer walks over it and over memory of another layout",
       "use one pointer for each type, or remove what packs the other variable"},
      {"unpooled-links", "its type links to itself, and not every node is in a fixed pool",
       "give --pool=N, or take the nodes from static arrays, or from local ones outside recursion"},
      {"irregular-allocation", "the allocation is not an array of one type",
       "allocate a whole number of elements, or one struct that ends in an array"},
      {"unknown-layout", "neither debug info nor a use shows its whole type",
       "define the type in the kernel's file, and compile with -g -fstandalone-debug"},
      {"held-pointer", "it is reached through a pointer that a port holds",
       "give its extent with --port, or pass the pointer as a parameter"},
      {"foreign-memory", "it belongs to code outside this module",
       "link that code in, or copy the struct to a variable and use that"},
      {"unknown-origin", "the pass cannot tell where this pointer comes from",
       "pass it as a named parameter of a direct call, or copy the struct to a variable"},
      {"untyped-storage", "it is declared as bytes or numbers, and only used as a struct",
       "declare it with the struct's type"},
      {"too-large", "its type is beyond the limits of size, fields or nesting",
       "turn repeated members into an array"},
      {"too-tangled",
       "the pointers that reach it lead to more variables than the pass can tell apart",
       "put the variables that link to each other into one array"},
      {"unsupported-use", "its address is used in a way that the pass does not model",
       "make that use work on a copy"},
      {"virtual-call", "not every object and override that a virtual call can reach is known here",
       "link in the code of all its classes, and keep their objects from other code"},
      {"dynamic-cast", "the C++ run time looks into it for a dynamic_cast",
       "ask a virtual function for the class, and use static_cast"},
      {"unpooled-objects",
       "one pointer reaches objects of several classes, not all in fixed places",
       "give --pool=N, or make the objects globals, or locals outside recursion"},
      {"inexact-width", "keeps more bits than its values have",
       "make it static and not volatile, and use it only as its own type"},
      {"scalar-in-memory", "is a scalar that cannot be kept in a register",
       "do not make it volatile, and keep its address from code that is not inlined"},
      {"unknown-memory", "goes through a pointer that leads to no known array",
       "keep an index instead of the pointer, and use neither the heap nor recursion"},
      {"pointer-as-integer", "is converted to or from an integer", "compute with indices instead"},
      {"partial-access", "is accessed as another type, in a way that cannot be cut into elements",
       "make volatile and atomic accesses, and those of pointers, with the declared type"},
      {"unknown-extent", "is a port of unknown extent", "declare its size, or give it with --port"},
      {"opaque-stream", "does not become FIFOs",
       "make it a port or a variable of its own, and use it only through its members"},
  };
  static_assert(std::size(Texts) == static_cast<size_t>(Reason::OpaqueStream) + 1);
  return Texts[static_cast<size_t>(Why)];
}

} // namespace rmstruct
