//===- StreamFields.h - The fields of what a stream carries ---------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STREAMFIELDS_H
#define RMSTRUCT_HARDWARE_FIFOS_STREAMFIELDS_H

#include "hardware/widths/Encoding.h"
#include "layout/TypeShapes.h"

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// One value of the source in an element of a stream, or an array of them.
struct StreamField {
  std::string Path;
  /// A scalar of its exact width.
  llvm::Type *Carried;
  llvm::SmallVector<uint64_t, 2> Dimensions;

  /// Where it is in the original layout: the offset and steps of the words that hold it.
  int64_t Start;
  llvm::SmallVector<int64_t, 2> Strides;
  llvm::Type *Word;
  uint64_t NumWords;
  Encoding Code;
  /// It is padding, or the bits between bit-fields.
  bool IsSpare = false;

  /// How many scalars it has.
  uint64_t beats() const;
  /// They share one FIFO. Fewer get one each, and their loops are unrolled.
  bool isSerialised() const { return beats() > 64; }
  /// Calls \p Body for each, with its subscripts and its number.
  void
  forEachBeat(llvm::IRBuilderBase &Builder,
              llvm::function_ref<void(llvm::ArrayRef<llvm::Value *>, llvm::Value *)> Body) const;
  llvm::SmallVector<llvm::Value *, 2> subscriptsOf(llvm::IRBuilderBase &Builder,
                                                   llvm::Value *Beat) const;
  /// The first byte that holds a bit of each scalar, and the end of the last.
  llvm::SmallVector<std::pair<uint64_t, uint64_t>, 2> spans(const llvm::DataLayout &DL) const;
  llvm::Value *load(llvm::IRBuilderBase &Builder, llvm::Value *Element,
                    llvm::ArrayRef<llvm::Value *> Indices) const;
  /// Stops the simulation if that scalar has bits above its width, which \p Stream cannot carry.
  void checkWidth(llvm::IRBuilderBase &Builder, llvm::Value *Element,
                  llvm::ArrayRef<llvm::Value *> Indices, const llvm::Twine &Stream) const;
  void store(llvm::IRBuilderBase &Builder, llvm::Value *Element,
             llvm::ArrayRef<llvm::Value *> Indices, llvm::Value *New) const;

private:
  llvm::Value *addressOf(llvm::IRBuilderBase &Builder, llvm::Value *Element,
                         llvm::ArrayRef<llvm::Value *> Indices, uint64_t Number) const;
  llvm::Value *loadWords(llvm::IRBuilderBase &Builder, llvm::Value *Element,
                         llvm::ArrayRef<llvm::Value *> Indices) const;
  uint64_t positionOf(uint64_t Number) const;
};

/// Fails unless \p Element is made of numbers. The bits of no field count \p WithSpare.
llvm::Expected<std::vector<StreamField>> streamFieldsOf(const llvm::DIType *Element,
                                                        TypeShapes &Types, const Encodings &Codes,
                                                        bool WithSpare = false);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STREAMFIELDS_H
