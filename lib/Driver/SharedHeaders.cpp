//===- SharedHeaders.cpp - The headers that many files include ------------===//

#include "Driver/SharedHeaders.h"
#include "Driver/Inclusions.h"
#include "Driver/Prelude.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cudatidy::driver {
namespace {

/// These are in statements. A lighter library saves little.
constexpr size_t LeastWeight = 3'000;
/// Each precompiled header holds the standard headers once more.
constexpr size_t StandardWeight = 30'000;
/// Precompiling a header takes as long as parsing it this many times.
constexpr size_t BuildCost = 2;

using FileList = std::vector<size_t>;

bool isHeavyLibrary(const Header &H) {
  return !H.Own && H.Weight >= LeastWeight;
}

/// What each of a list of commands includes.
class Table {
public:
  explicit Table(ArrayRef<const nvcc::ClangCommand *> Commands)
      : Scan(*Commands.front()) {
    for (const nvcc::ClangCommand *Command : Commands) {
      auto &Leading = Leads.emplace_back();
      for (const Inclusion &I : Rows.emplace_back(Scan.inclusionsOf(*Command)))
        Leading[I.Of] = I.Leads;
    }
  }

  /// The files that include each header, if they are enough to share it.
  auto usersAmong(ArrayRef<size_t> Files, auto IsWanted) const {
    MapVector<const Header *, FileList> Users;
    for (size_t File : Files)
      for (const Inclusion &I : Rows[File])
        if (IsWanted(I))
          Users[I.Of].push_back(File);
    auto All = Users.takeVector();
    erase_if(All, [](auto &Each) { return Each.second.size() <= BuildCost; });
    return All;
  }

  /// The headers that all the files include: with WithOwn, before their code,
  /// and else only those of libraries.
  SharedHeaders sharedBy(const FileList &Files, bool WithOwn) const {
    SharedHeaders Set{.IsOwn = WithOwn, .Members = Files};
    size_t &Library = WithOwn ? Set.Overhead : Set.Weight;
    ArrayRef Row = Rows[Files.front()];
    size_t Needed = 0;
    for (size_t Index = 0; Index < Row.size();) {
      const Header &H = *Row[Index].Of;
      if ((H.Own && !WithOwn) || (!H.IsGuarded && !isHeavyLibrary(H)) ||
          !all_of(Files, [&](size_t File) {
            return WithOwn ? Leads[File].lookup(&H) : Leads[File].contains(&H);
          })) {
        ++Index;
        continue;
      }
      Set.Names.push_back(H.Name);
      if (H.Own || isHeavyLibrary(H))
        Needed = Set.Names.size();
      for (size_t End = Row[Index].End; Index < End; ++Index)
        if (const Header &Inner = *Row[Index].Of; Inner.Own)
          Set.Weight += Inner.Weight;
        else
          Library = std::max(Library, Inner.Weight);
    }
    // A light library is there only because a header may have to follow it.
    Set.Names.resize(Needed);
    return Set;
  }

  /// The macros that a file begins with, and that its own headers test.
  std::vector<std::string> macrosOf(size_t File, StringRef Path) {
    std::vector<std::string> Macros = Scan.directivesOf(Path).FirstMacros;
    erase_if(Macros, [&](StringRef Flag) {
      return none_of(Rows[File], [&](const Inclusion &I) {
        return I.Of->Own && I.Of->Own->Tested.contains(macroName(Flag));
      });
    });
    return Macros;
  }

private:
  IncludeScanner Scan;
  std::vector<std::vector<Inclusion>> Rows;
  std::vector<DenseMap<const Header *, bool>> Leads;
};

/// The statements that a precompiled header of the project spares. Its files
/// could otherwise have that of Base, or else one of its libraries.
int64_t gainOf(const SharedHeaders &Set, const SharedHeaders *Base) {
  auto Whole = [](const SharedHeaders &S) { return S.Weight + S.Overhead; };
  auto More =
      static_cast<int64_t>(Base ? Whole(Set) - Whole(*Base) : Set.Weight);
  if (!Set.payFor(Set.Members.size()))
    return 0;
  return (More * static_cast<int64_t>(Set.Members.size())) -
         static_cast<int64_t>(StandardWeight + (BuildCost * Whole(Set)));
}

/// Moves those of the files to Found that share enough beyond Base.
void splitOff(const Table &Included, FileList &Files, const SharedHeaders *Base,
              std::vector<SharedHeaders> &Found) {
  std::set<FileList> Lists;
  for (auto &[H, Users] :
       Included.usersAmong(Files, [](const Inclusion &I) { return I.Leads; }))
    Lists.insert(std::move(Users));
  std::vector<std::pair<int64_t, FileList>> Ranked;
  for (const FileList &Users : Lists)
    if (int64_t Gain = gainOf(Included.sharedBy(Users, /*WithOwn=*/true), Base);
        Gain > 0)
      Ranked.emplace_back(-Gain, Users);
  sort(Ranked);

  for (FileList &Users : make_second_range(Ranked)) {
    erase_if(Users, [&](size_t File) { return !binary_search(Files, File); });
    if (Users.empty())
      continue;
    SharedHeaders Set = Included.sharedBy(Users, /*WithOwn=*/true);
    if (gainOf(Set, Base) <= 0)
      continue;
    FileList Rest = Users;
    splitOff(Included, Rest, &Set, Found);
    if (!Rest.empty() &&
        gainOf(Set = Included.sharedBy(Rest, /*WithOwn=*/true), Base) > 0) {
      Found.push_back(std::move(Set));
      Rest.clear();
    }
    erase_if(Files, [&](size_t File) {
      return binary_search(Users, File) && !binary_search(Rest, File);
    });
  }
}

} // namespace

bool SharedHeaders::payFor(size_t Files) const {
  return Files > BuildCost && (Files - BuildCost) * Weight >=
                                  StandardWeight + (BuildCost * Overhead);
}

std::vector<SharedHeaders>
findSharedHeaders(ArrayRef<const nvcc::ClangCommand *> Commands) {
  std::vector<SharedHeaders> Found;
  if (Commands.size() <= BuildCost)
    return Found;
  Table Included(Commands);
  auto Heavy = Included.usersAmong(
      to_vector(seq(Commands.size())),
      [](const Inclusion &I) { return isHeavyLibrary(*I.Of); });
  stable_sort(Heavy, [&](const auto &A, const auto &B) {
    return std::pair(A.first->Weight, A.second.size()) >
           std::pair(B.first->Weight, B.second.size());
  });

  std::vector<bool> IsServed(Commands.size());
  for (FileList &Files : make_second_range(Heavy)) {
    erase_if(Files, [&](size_t Index) { return IsServed[Index]; });
    if (Files.empty())
      continue;
    SharedHeaders Set = Included.sharedBy(Files, /*WithOwn=*/false);
    if (!Set.payFor(Files.size()))
      continue;
    for (size_t Index : Files)
      IsServed[Index] = true;
    Found.push_back(std::move(Set));
  }
  return Found;
}

std::vector<nvcc::ClangCommand>
withoutRareFlags(ArrayRef<const nvcc::ClangCommand *> Commands) {
  StringMap<size_t> Users;
  for (const nvcc::ClangCommand *Command : Commands) {
    StringSet<> Flags(from_range, Command->Macros);
    Flags.insert_range(ownFolders(*Command));
    for (StringRef Flag : Flags.keys())
      ++Users[Flag];
  }
  auto IsRare = [&](StringRef Flag) { return Users[Flag] <= BuildCost; };
  std::vector<nvcc::ClangCommand> Common;
  for (const nvcc::ClangCommand *Command : Commands) {
    nvcc::ClangCommand &Kept = Common.emplace_back(*Command);
    erase_if(Kept.Macros, IsRare);
    erase_if(Kept.IncludeDirs, [&](const nvcc::IncludeDir &Dir) {
      return !isSystemFolder(Dir) && IsRare(Dir.Path);
    });
  }
  return Common;
}

std::vector<SharedHeaders>
findOwnHeaders(ArrayRef<const nvcc::ClangCommand *> Commands) {
  if (Commands.size() <= BuildCost)
    return {};
  Table Included(Commands);
  std::map<std::vector<std::string>, FileList> ByMacros;
  for (auto [Index, Command] : enumerate(Commands))
    ByMacros[Included.macrosOf(Index, Command->File)].push_back(Index);
  std::vector<SharedHeaders> Found;
  for (auto &[Macros, Files] : ByMacros) {
    size_t Before = Found.size();
    splitOff(Included, Files, nullptr, Found);
    for (SharedHeaders &Set : drop_begin(Found, Before))
      Set.Macros = Macros;
  }
  return Found;
}

} // namespace cudatidy::driver
