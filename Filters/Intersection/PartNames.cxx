#include "Intersection/PartNames.h"

#include <vtkDataAssembly.h>
#include <vtkInformation.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkPartitionedDataSet.h>
#include <vtkPartitionedDataSetCollection.h>

#include <sstream>

namespace arete {
namespace {

struct Naming {
  bool OnePartition; // stands for all of an object
  int32_t NextId = 0;
  std::map<int32_t, std::pair<std::string, std::string>> Found{}; // the name, and the whole path
};

template <typename Parent> std::string NameOfChild(Parent *parent, unsigned child) {
  const char *name = parent->HasMetaData(child)
                         ? parent->GetMetaData(child)->Get(vtkCompositeDataSet::NAME())
                         : nullptr;
  return name ? name : "";
}

// For each object of a collection, the labels that lead to it.
void ReadAssembly(vtkDataAssembly *assembly, int node, const std::vector<std::string> &path,
                  std::map<unsigned, std::vector<std::string>> &paths) {
  for (const unsigned index : assembly->GetDataSetIndices(node, false))
    paths.emplace(index, path);
  for (const int child : assembly->GetChildNodes(node, false)) {
    std::vector<std::string> longer = path;
    longer.emplace_back(
        assembly->GetAttributeOrDefault(child, "label", assembly->GetNodeName(child)));
    ReadAssembly(assembly, child, longer, paths);
  }
}

void Visit(vtkDataObject *data, std::vector<std::string> path, const std::string &name,
           Naming &naming) {
  const int32_t id = naming.NextId++;
  if (!name.empty() && (path.empty() || path.back() != name))
    path.push_back(name);
  if (auto *blocks = vtkMultiBlockDataSet::SafeDownCast(data)) {
    for (unsigned i = 0; i < blocks->GetNumberOfBlocks(); i++)
      Visit(blocks->GetBlock(i), path, NameOfChild(blocks, i), naming);
  } else if (auto *objects = vtkPartitionedDataSetCollection::SafeDownCast(data)) {
    std::map<unsigned, std::vector<std::string>> paths;
    if (vtkDataAssembly *assembly = objects->GetDataAssembly())
      ReadAssembly(assembly, vtkDataAssembly::GetRootNode(), path, paths);
    for (unsigned i = 0; i < objects->GetNumberOfPartitionedDataSets(); i++)
      Visit(objects->GetPartitionedDataSet(i), paths.count(i) ? paths[i] : path,
            NameOfChild(objects, i), naming);
  } else if (auto *whole = vtkPartitionedDataSet::SafeDownCast(data)) {
    for (unsigned i = 0; i < (naming.OnePartition ? 1 : whole->GetNumberOfPartitions()); i++)
      Visit(i == 0 && !naming.OnePartition ? whole->GetPartitionAsDataObject(0) : nullptr,
            i == 0 ? path : std::vector<std::string>{}, "", naming);
  } else if (!path.empty()) {
    std::string joined;
    for (const std::string &each : path)
      joined += (joined.empty() ? "" : "/") + each;
    naming.Found[id] = {path.back(), joined};
  }
}

} // namespace

std::map<int32_t, std::string> NamesOfBlocks(const Team &team, vtkDataObject *data) {
  Naming naming{team.Several()};
  Visit(data, {}, "", naming);
  std::map<std::string, int> uses;
  for (const auto &[id, found] : naming.Found)
    uses[found.first]++;
  std::string own;
  for (const auto &[id, found] : naming.Found)
    own += std::to_string(id) + '\0' + (uses[found.first] > 1 ? found.second : found.first) + '\0';
  std::map<int32_t, std::string> names;
  for (const std::string &message : team.Gather(own)) {
    std::istringstream words(message);
    for (std::string id, name; std::getline(words, id, '\0') && std::getline(words, name, '\0');)
      names.emplace(std::stoi(id), name);
  }
  return names;
}

} // namespace arete
