//===- Interface.h - What goes into a function, and what comes out --------===//

#ifndef RMSTRUCT_ORACLE_PROVE_INTERFACE_H
#define RMSTRUCT_ORACLE_PROVE_INTERFACE_H

#include "RmStruct/RmStruct.h"
#include "oracle/prove/Fields.h"

#include "llvm/IR/GlobalVariable.h"

#include <array>

namespace rmstruct::prove {

/// Memory or a value that the caller chooses, or gets.
struct Port {
  enum Kind : uint8_t {
    /// An argument, which is at `Offset` in `Element`.
    Value,
    /// What an argument points to.
    Memory,
    /// What the pointer at `Offset` in the port `Holder` points to.
    Held,
    /// A global that other modules can name.
    Variable,
    /// The value that is returned, which is at `Offset` in `Element`.
    Result,
  };

  Kind Is;
  std::string Name;
  Layout Element;
  uint64_t Count = 1;
  /// Nothing states the count, which is then what the original reaches.
  bool Grows = false;
  llvm::Align Alignment = {};
  unsigned Parameter = 0;
  unsigned Holder = 0;
  uint64_t Offset = 0;
  /// It starts undefined, and its padding is not compared.
  bool IsReturned = false;
  /// It is a copy that the caller does not look at again.
  bool IsScratch = false;
  /// Of a variable, on each side.
  std::array<llvm::GlobalVariable *, 2> Symbols = {};

  uint64_t bytes() const { return Count * Element.Bytes; }
  bool isOutput() const { return Is != Value && !IsScratch; }
  /// As in "in[3]".
  std::string nameOfElement(uint64_t Index) const;
};

/// A global of one side that keeps its value from call to call, and that only its module can name.
struct State {
  enum class Start : uint8_t {
    /// As the constructors leave it. The proof shows that no call changes it.
    Fixed,
    /// Any value, with none on the other side that it is known to equal.
    Loose,
    /// Any value, which a `Link` gives to the other side.
    Linked,
  };

  llvm::GlobalVariable *Symbol;
  std::string Name;
  Layout Contents;
  /// No code but the function under proof uses it.
  bool IsPrivate;
  /// For each byte.
  std::vector<Start> Starts;
  /// How often a run has changed bytes that were taken as fixed.
  unsigned Corrections = 0;
};

/// Bits of the two sides that are equal between calls. It is a guess, by names, which the proof
/// shows to hold at the start and after each call. So a wrong one cannot give a wrong proof.
struct Link {
  /// By side: the number of the `State`, and the first bit there.
  std::array<unsigned, 2> Owner;
  std::array<uint64_t, 2> FirstBit;
  unsigned Bits;
};

/// Side 0 is the original, and side 1 the output.
struct Interface {
  Interface(llvm::Function &Original, llvm::Function &Output, const Options &Mode);

  /// A FIFO assigns its elements, so padding that has come through one has no value.
  bool hasFifos() const {
    return Functions[1]->getParent()->getNamedGlobal("rm_struct.stream.element");
  }

  std::array<llvm::Function *, 2> Functions;
  std::vector<Port> Ports;
  std::array<std::vector<State>, 2> States;
  std::vector<Link> Links;
  /// Debug info describes each value that is passed, so its fields get only values that fit.
  bool KnowsEachWidth = true;
  /// Why there can be no proof, or nothing.
  std::string Obstacle;

private:
  void addParameters(const Options &Mode);
  void addResult(const Options &Mode);
  void addGlobals(const Options &Mode);
  void linkState(unsigned Piece);
  void linkAll(unsigned Whole, unsigned Piece);
  bool linkByPath(unsigned Whole, unsigned Piece, llvm::StringRef Path);
  void addLink(Link Made);
};

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_INTERFACE_H
