//===- JSON.h - What every stored format shares ---------------------------===//

#ifndef RMSTRUCT_DRIVER_JSON_H
#define RMSTRUCT_DRIVER_JSON_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <cstdint>
#include <string>

namespace rmstruct {

/// A JSON string for any bytes: those that are not UTF-8 are replaced.
llvm::json::Value toJSONText(llvm::StringRef Bytes);

/// \p Value on one line, or indented on several, with a final newline.
std::string toLine(const llvm::json::Value &Value);
std::string toIndented(const llvm::json::Value &Value);

/// The JSON object in the file \p Path. Fails if its "format" is newer than \p Known.
llvm::Expected<llvm::json::Value> readVersioned(const llvm::Twine &Path, int64_t Known);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_JSON_H
