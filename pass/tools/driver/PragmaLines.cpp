//===- PragmaLines.cpp - Read the text of each `#pragma HLS` --------------===//

#include "driver/PragmaLines.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rmstruct {
namespace {

struct PragmaKind {
  StringRef Name;
  PragmaTarget Target;
  /// The words that may stand alone, as `KEY=WORD,WORD`; those without a key are switches.
  StringRef Words = "";
};

constexpr PragmaKind Kinds[] = {
    {"aggregate", PragmaTarget::Variable, "compact=bit,byte,none,auto"},
    {"alias", PragmaTarget::Function},
    {"allocation", PragmaTarget::Region, "=function,operation,core"},
    {"array_map", PragmaTarget::Variable, "=horizontal,vertical"},
    {"array_partition", PragmaTarget::Variable, "type=complete,block,cyclic =off"},
    {"array_reshape", PragmaTarget::Variable, "type=complete,block,cyclic =off,object"},
    {"array_stencil", PragmaTarget::Region, "=off"},
    {"bind_op", PragmaTarget::Variable},
    {"bind_storage", PragmaTarget::Variable},
    {"cache", PragmaTarget::Port},
    {"clock", PragmaTarget::Function},
    {"data_pack", PragmaTarget::Variable, "byte_pad=field_level,struct_level"},
    {"dataflow", PragmaTarget::Region, "=disable_start_propagation"},
    {"dependence", PragmaTarget::Region,
     "class=array,pointer type=inter,intra direction=raw,war,waw dependent=true,false"},
    {"disaggregate", PragmaTarget::Variable},
    {"expression_balance", PragmaTarget::Region, "=off"},
    {"function_instantiate", PragmaTarget::Function},
    {"inline", PragmaTarget::Function, "=off,recursive,region,self"},
    {"interface", PragmaTarget::Port,
     "mode=ap_none,ap_stable,ap_vld,ap_ack,ap_hs,ap_ovld,ap_fifo,ap_bus,ap_memory,bram,axis,"
     "s_axilite,m_axi,ap_ctrl_none,ap_ctrl_hs,ap_ctrl_chain register_mode=forward,reverse,both "
     "=register,off,autorestart"},
    {"latency", PragmaTarget::Block},
    {"loop_flatten", PragmaTarget::Loop, "=off"},
    {"loop_merge", PragmaTarget::Region, "=force"},
    {"loop_tripcount", PragmaTarget::Loop},
    {"occurrence", PragmaTarget::Block},
    {"performance", PragmaTarget::Region},
    {"pipeline", PragmaTarget::Region, "=off,rewind,enable_flush"},
    {"protocol", PragmaTarget::Block, "=floating,fixed"},
    {"reset", PragmaTarget::Variable, "=off"},
    {"resource", PragmaTarget::Variable},
    {"shared", PragmaTarget::Variable},
    {"stable", PragmaTarget::Variable},
    {"stream", PragmaTarget::Variable, "type=fifo,pipo,shared,unsync =off"},
    {"top", PragmaTarget::Function},
    {"unroll", PragmaTarget::Loop, "=off,region,skip_exit_check,complete,partial"},
};

bool isAmong(StringRef Word, StringRef List) {
  return llvm::is_contained(llvm::split(List, ','), Word);
}

bool takesConstant(StringRef Key) {
  return isAmong(Key, "ii,factor,dim,depth,min,max,avg,limit,latency,distance,lines,cycle,interval,"
                      "l2_lines,max_widen_bitwidth,max_read_burst_length,max_write_burst_length,"
                      "num_read_outstanding,num_write_outstanding");
}

/// In lower case; empty for a token that is no name or keyword.
std::string wordOf(const Token &Word) {
  return Word.getIdentifierInfo() ? Word.getIdentifierInfo()->getName().lower() : "";
}

const PragmaKind *kindOf(const Token &Name) {
  const std::string Word = wordOf(Name);
  const auto *Found = llvm::find_if(Kinds, [&](const PragmaKind &K) { return K.Name == Word; });
  return Found == std::end(Kinds) ? nullptr : Found;
}

/// The key that \p Word stands for, which is empty for a switch; none if it is no word of \p Kind.
std::optional<StringRef> keyOf(const Token &Word, const PragmaKind &Kind) {
  const std::string Lower = wordOf(Word);
  for (const StringRef Group : llvm::split(Kind.Words, ' '))
    if (!Lower.empty() && isAmong(Lower, Group.split('=').second))
      return Group.split('=').first;
  return std::nullopt;
}

bool isOperand(const Token &Text) { return Text.getIdentifierInfo() || Text.isLiteral(); }

bool startsWithKey(ArrayRef<Token> Rest) {
  return Rest.size() > 1 && Rest[0].getIdentifierInfo() && Rest[1].is(tok::equal);
}

/// The index of the first token outside brackets for which \p IsEnd holds, or else the size.
size_t findOutsideBrackets(ArrayRef<Token> Text, llvm::function_ref<bool(size_t)> IsEnd) {
  int Depth = 0;
  for (const auto [Index, Next] : llvm::enumerate(Text)) {
    if (Depth == 0 && IsEnd(Index))
      return Index;
    Depth += Next.isOneOf(tok::l_paren, tok::l_square) - Next.isOneOf(tok::r_paren, tok::r_square);
  }
  return Text.size();
}

/// Only blanks separate options, so a value ends at a word that cannot continue it.
size_t lengthOfValue(ArrayRef<Token> Rest, const PragmaKind &Kind) {
  return findOutsideBrackets(Rest, [&](size_t Index) {
    if (startsWithKey(Rest.drop_front(Index)))
      return true;
    if (Index == 0 || !Rest[Index].getIdentifierInfo())
      return false;
    const Token &Before = Rest[Index - 1];
    return isOperand(Before) ||
           (Before.isOneOf(tok::r_paren, tok::r_square, tok::greater) && keyOf(Rest[Index], Kind));
  });
}

/// Gives old spellings today's, and states the defaults that readers of the IR rely on.
void modernise(PragmaLine &Line) {
  Pragma &P = Line.Written;
  if (P.Name == "data_pack") {
    const std::string Padding = P.option("byte_pad").value_or("").str();
    P.Name = "aggregate";
    P.Options = {{"compact", Padding == "field_level" ? "byte" : "bit"}};
    if (Padding == "struct_level")
      P.set("byte_pad", Padding);
  }
  if (P.Name == "aggregate" && P.option("compact").value_or("auto") == "auto")
    P.set("compact", "bit");
  if (P.Name == "aggregate" && !isAmong(*P.option("compact"), "bit,byte,none"))
    Line.Fault = "'compact' must be bit, byte, none or auto";
  if (P.option("off") == "true")
    P.set("off", "");
  llvm::erase(P.Options, std::pair<std::string, std::string>("off", "false"));
  if (Line.Target == PragmaTarget::Variable && Line.Variables.empty() && Line.Fault.empty())
    Line.Fault = "it names no variable";
}

/// It has no name, so it gets each pragma that clang does not know, in any letter case.
class LineReader : public PragmaHandler {
public:
  LineReader(Preprocessor &Source, std::vector<PragmaLine> &Lines) : Source(Source), Lines(Lines) {}

  void HandlePragma(Preprocessor &, PragmaIntroducer Introducer, Token &First) override {
    if (!isAmong(wordOf(First), "hls,ap"))
      return;
    Tokens Text;
    Token Next;
    for (Source.LexUnexpandedToken(Next); Next.isNot(tok::eod); Source.LexUnexpandedToken(Next))
      Text.push_back(Next);
    PragmaLine &Line = Lines.emplace_back();
    Line.At = Introducer.Loc;
    if (const PresumedLoc Place = Source.getSourceManager().getPresumedLoc(Line.At);
        Place.isValid()) {
      Line.Written.File = Place.getFilename();
      Line.Written.Line = Place.getLine();
    }
    protectKeywords(Text);
    read(expandMacros(Text, Next), Line);
  }

private:
  /// A design may well have macros called `UNROLL` or `II`.
  static void protectKeywords(Tokens &Text) {
    const PragmaKind *Kind = nullptr;
    for (auto [Index, Next] : llvm::enumerate(Text)) {
      const bool MayBeKeyword = Index == 0 || isOperand(Text[Index - 1]) ||
                                Text[Index - 1].isOneOf(tok::r_paren, tok::r_square);
      bool IsKeyword = startsWithKey(ArrayRef(Text).drop_front(Index));
      if (MayBeKeyword && Kind) {
        IsKeyword |= keyOf(Next, *Kind).has_value();
      } else if (MayBeKeyword) {
        Kind = kindOf(Next);
        IsKeyword |= Kind != nullptr;
      }
      if (IsKeyword)
        Next.setFlag(Token::DisableExpand);
    }
  }

  Tokens expandMacros(const Tokens &Text, const Token &End) {
    auto Stream = std::make_unique<Token[]>(Text.size() + 1);
    *llvm::copy(Text, Stream.get()) = End;
    // A macro that is misused here is no error, as clang alone would not look at it.
    DiagnosticsEngine &Messages = Source.getDiagnostics();
    const bool WasQuiet = Messages.getSuppressAllDiagnostics();
    Messages.setSuppressAllDiagnostics(true);
    Source.EnterTokenStream(std::move(Stream), Text.size() + 1, /*DisableMacroExpansion=*/false,
                            /*IsReinject=*/true);
    Tokens Expanded;
    Token Next;
    for (Source.Lex(Next); !Next.isOneOf(tok::eod, tok::eof); Source.Lex(Next))
      if (!Next.isAnnotation())
        Expanded.push_back(Next);
    Messages.setSuppressAllDiagnostics(WasQuiet);
    return Expanded;
  }

  void read(ArrayRef<Token> Rest, PragmaLine &Line) const {
    if (!Rest.empty() && wordOf(Rest.front()) == "if") {
      Rest = Rest.drop_front();
      Line.Condition = Rest.take_front(findOutsideBrackets(Rest, [](size_t At) { return At > 0; }));
      Rest = Rest.drop_front(Line.Condition.size());
    }
    while (!Rest.empty() && Rest.back().is(tok::semi))
      Rest = Rest.drop_back();
    Line.Written.Name = StringRef(spellTokens(Rest.take_front(), Source)).lower();
    const PragmaKind *Kind = Rest.empty() ? nullptr : kindOf(Rest.front());
    if (!Kind) {
      Line.Fault = "it is unknown";
      return;
    }
    Line.Target = Kind->Target;
    for (Rest = Rest.drop_front(); !Rest.empty() && Line.Fault.empty();) {
      const Token &Word = Rest.front();
      if (startsWithKey(Rest)) {
        const ArrayRef<Token> Value = Rest.slice(2, lengthOfValue(Rest.drop_front(2), *Kind));
        addOption(wordOf(Word), Value, Line);
        Rest = Rest.drop_front(Value.size() + 2);
        continue;
      }
      if (const std::optional<StringRef> Key = keyOf(Word, *Kind))
        Line.Written.set(Key->empty() ? wordOf(Word) : Key->str(),
                         Key->empty() ? "" : wordOf(Word));
      else
        Line.Fault = "its option '" + spellTokens(Word, Source) + "' is unknown";
      Rest = Rest.drop_front();
    }
    modernise(Line);
  }

  void addOption(const std::string &Key, ArrayRef<Token> Value, PragmaLine &Line) const {
    const std::string Text = spellTokens(Value, Source);
    if (Value.empty()) {
      Line.Fault = "its option '" + Key + "' has no value";
    } else if ((Key == "variable" && Line.Target == PragmaTarget::Variable) ||
               (Key == "port" && Line.Target == PragmaTarget::Port && Text != "return")) {
      while (!Value.empty()) {
        const size_t Length =
            findOutsideBrackets(Value, [&](size_t At) { return Value[At].is(tok::comma); });
        Line.Variables.emplace_back(Value.take_front(Length));
        Value = Value.drop_front(std::min(Length + 1, Value.size()));
      }
    } else {
      const bool IsWord = isAmong(Key, "mode,type,compact,byte_pad,off,class,direction,dependent");
      Line.Written.set(Key, IsWord ? StringRef(Text).lower() : Text);
      if (takesConstant(Key))
        Line.Constants.emplace_back(Key, Value);
    }
  }

  Preprocessor &Source;
  std::vector<PragmaLine> &Lines;
};

} // namespace

void notePragmaLines(Preprocessor &Source, std::vector<PragmaLine> &Lines) {
  Source.AddPragmaHandler(new LineReader(Source, Lines));
}

std::string spellTokens(ArrayRef<Token> Text, const Preprocessor &Source) {
  std::string Spelled;
  for (const auto [Index, Next] : llvm::enumerate(Text))
    Spelled += (Index > 0 && isOperand(Text[Index - 1]) && isOperand(Next) ? " " : "") +
               Source.getSpelling(Next);
  return Spelled;
}

} // namespace rmstruct
