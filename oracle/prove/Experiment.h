//===- Experiment.h - The same calls of the original and the output -------===//

#ifndef RMSTRUCT_ORACLE_PROVE_EXPERIMENT_H
#define RMSTRUCT_ORACLE_PROVE_EXPERIMENT_H

#include "oracle/prove/Interface.h"
#include "oracle/prove/Machine.h"

#include "llvm/ADT/DenseSet.h"

namespace rmstruct::prove {

class Experiment {
public:
  /// The state that gets any value before a call. The rest is as the program has left it.
  enum class Chosen : uint8_t {
    Nothing,
    /// What other code can change.
    Shared,
    /// All that a call changes, too. Only for the last call, which then stands for all later ones.
    All,
  };

  /// After the constructors, there is a call for each of \p Schedule.
  Experiment(Interface &Shape, const Options &Mode, World Settings,
             llvm::ArrayRef<Chosen> Schedule);

  /// Returns false if it has learnt something of the interface, and must be made anew.
  bool run(unsigned Side);
  /// Whether the original always meets something that is not modelled.
  bool isHopeless() const;
  /// That the output refines the original. Without a run of the output, that all is modelled.
  Question question();

  /// The inputs that \p About depends on, as in "in[3].x = 7".
  std::vector<std::string> inputsOf(const Claim &About, Sample &Values) const;
  /// The first thing of the original, or of either side, that happens for \p Values; or null.
  const Incident *firstOf(std::vector<Incident> Machine::*List, Sample &Values) const;

  struct PortRun {
    /// It grows with the port.
    std::vector<Byte> Given;
    /// The size and alignment that the original has needed.
    uint64_t Bytes = 0;
    llvm::Align Alignment;
    /// Tells its inputs from those of the other calls.
    std::string Label;
    /// By side.
    std::array<std::vector<Byte>, 2> Left;
  };
  struct CallRun {
    Chosen Before;
    /// For each link that is chosen: its new value, and by side the one that this replaces.
    std::map<unsigned, Scalar> State;
    std::map<unsigned, std::array<Scalar, 2>> Replaced;
    std::vector<Lanes> Arguments;
    std::deque<PortRun> Ports;
    /// By side.
    std::array<Term, 2> Returned;
  };

  /// By the number of a port, and by side.
  using PortValues = std::map<unsigned, std::array<std::vector<Byte>, 2>>;

  /// Of the ports that are variables, after the constructors.
  const PortValues &firstValues() const { return FirstValues; }
  const Interface &shape() const { return Shape; }
  const std::deque<CallRun> &calls() const { return Calls; }
  bool callsOut() const;

private:
  struct Input {
    std::string Name;
    Field Type;
    bool IsState;
  };
  struct SideRun {
    std::optional<Machine> Core;
    /// For each link, after the last call.
    std::vector<Scalar> LastState;
  };

  void appendElement(std::vector<Byte> &Bytes, const Layout &Element, const std::string &Name,
                     const State *Owner);
  Byte given(PortRun &Run, const Port &Own, uint64_t Offset);
  Span spanOf(const Link &Each, unsigned Side);
  void exposeGlobals(unsigned Side);
  void startUp(unsigned Side);
  void chooseState(unsigned Side, CallRun &Call);
  bool keepsFixedState(unsigned Side, llvm::ArrayRef<std::vector<Byte>> Before);
  std::vector<unsigned> makePorts(unsigned Side, CallRun &Call, unsigned Number);
  std::vector<Lanes> makeArguments(unsigned Side, CallRun &Call, llvm::ArrayRef<unsigned> Blocks);
  bool makeCall(unsigned Side, CallRun &Call, unsigned Number);

  // Refinement.cpp
  Claim &refine(Question &Asked, Term When, const Scalar &Original, const Scalar &Output,
                std::string Cause);
  void compareBytes(Question &Asked, const Port &Own, Term When,
                    const std::array<std::vector<Byte>, 2> &Left, const std::string &Moment);
  void compareState(Question &Asked);
  void compareEvents(Question &Asked);
  void compareConstants(Question &Asked, Term When, const Scalar &Original);

  Interface &Shape;
  const Options &Mode;
  World Shared;
  std::deque<CallRun> Calls;
  std::array<SideRun, 2> Sides;
  PortValues FirstValues;
  llvm::DenseMap<const Node *, Input> Inputs;
  llvm::DenseSet<unsigned> ComparedConstants;
};

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_EXPERIMENT_H
