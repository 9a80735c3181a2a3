#include "Intake/Arrays.h"
#include "Common/Loops.h"

#include <vtkCellDataToPointData.h>
#include <vtkDataSet.h>
#include <vtkNew.h>
#include <vtkPointDataToCellData.h>

#include <cmath>

namespace arete {
namespace {

vtkDataSetAttributes *AttributesOf(vtkDataObject *data, bool cells) {
  return data->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT);
}

std::string FreeName(vtkFieldData *arrays, const std::string &wanted) {
  std::string name = wanted;
  for (int number = 2; arrays->HasArray(name.c_str()); number++)
    name = wanted + " " + std::to_string(number);
  return name;
}

bool HasName(vtkAbstractArray *array) { return array->GetName() && *array->GetName(); }

// The array itself belongs to the input.
vtkSmartPointer<vtkAbstractArray> Renamed(vtkAbstractArray *array, const std::string &name) {
  auto copy = vtk::TakeSmartPointer(array->NewInstance());
  if (auto *numbers = vtkDataArray::SafeDownCast(copy))
    numbers->ShallowCopy(vtkDataArray::SafeDownCast(array));
  else
    copy->DeepCopy(array);
  copy->SetName(name.c_str());
  return copy;
}

void NameArraysIn(vtkDataSetAttributes *attributes) {
  std::vector<vtkSmartPointer<vtkAbstractArray>> arrays(attributes->GetNumberOfArrays());
  for (int i = 0; i < attributes->GetNumberOfArrays(); i++)
    arrays[i] = attributes->GetAbstractArray(i);
  if (std::all_of(arrays.begin(), arrays.end(), HasName))
    return;
  auto named = vtk::TakeSmartPointer(attributes->NewInstance());
  for (int i = 0; i < attributes->GetNumberOfArrays(); i++) {
    const int role = attributes->IsArrayAnAttribute(i);
    const std::string wanted = role < 0 ? "Array " + std::to_string(i)
                                        : vtkDataSetAttributes::GetAttributeTypeAsString(role);
    named->AddArray(HasName(arrays[i]) ? arrays[i]
                                       : Renamed(arrays[i], FreeName(attributes, wanted)));
  }
  int active[vtkDataSetAttributes::NUM_ATTRIBUTES];
  attributes->GetAttributeIndices(active);
  for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; role++)
    named->SetActiveAttribute(active[role], role);
  attributes->ShallowCopy(named);
}

// As ParaView's menus have it; -1 is the magnitude.
std::string ComponentName(vtkDataArray *array, int component) {
  const int count = array->GetNumberOfComponents();
  if (component < 0)
    return "Magnitude";
  if (array->GetComponentName(component))
    return array->GetComponentName(component);
  if (count == 6)
    return std::array<const char *, 6>{"XX", "YY", "ZZ", "XY", "YZ", "XZ"}[component];
  return count <= 3 ? std::string(1, static_cast<char>('X' + component))
                    : std::to_string(component);
}

vtkSmartPointer<vtkDataArray> ComponentOf(vtkDataArray *array, int component) {
  auto result = NewArray<double>(nullptr, array->GetNumberOfTuples());
  ForEach(array->GetNumberOfTuples(), [&](vtkIdType i) {
    double squares = 0;
    for (int k = 0; component < 0 && k < array->GetNumberOfComponents(); k++)
      squares += array->GetComponent(i, k) * array->GetComponent(i, k);
    result->SetValue(i, component < 0 ? std::sqrt(squares) : array->GetComponent(i, component));
  });
  return result;
}

void AddComponent(vtkDataSetAttributes *attributes, const std::string &name) {
  for (int i = 0; i < attributes->GetNumberOfArrays() && !attributes->HasArray(name.c_str()); i++) {
    vtkDataArray *array = attributes->GetArray(i);
    for (int k = -1;
         array && array->GetNumberOfComponents() > 1 && k < array->GetNumberOfComponents(); k++)
      if (name == array->GetName() + ("_" + ComponentName(array, k)))
        attributes->AddArray(Renamed(ComponentOf(array, k), name));
  }
}

template <typename Converter> void AddConverted(vtkDataSet *data, ChosenArray given) {
  auto bare = vtk::TakeSmartPointer(data->NewInstance());
  bare->CopyStructure(data);
  AttributesOf(bare, given.OnCells)->AddArray(given.Array);
  RequireMemory(BytesOfCopy(bare));
  vtkNew<Converter> convert;
  convert->SetInputData(bare);
  convert->Update();
  AttributesOf(data, !given.OnCells)
      ->AddArray(
          AttributesOf(convert->GetOutput(), !given.OnCells)->GetArray(given.Array->GetName()));
}

bool KeepsBooks(vtkDataSetAttributes *attributes, vtkDataArray *array) {
  const std::string name = array->GetName();
  return name.rfind("vtk", 0) == 0 || name.rfind("Arete", 0) == 0 ||
         array == attributes->GetGlobalIds() || array == attributes->GetPedigreeIds();
}

// The least sorts first. It ends with the association, a letter for the place, and the name.
std::string BestScalars(vtkDataObject *data, const std::vector<std::string> &others) {
  std::string best;
  for (const bool cells : {false, true}) {
    vtkDataSetAttributes *attributes = AttributesOf(data, cells);
    for (int i = 0; i < attributes->GetNumberOfArrays(); i++) {
      vtkDataArray *array = attributes->GetArray(i);
      if (!array || KeepsBooks(attributes, array))
        continue;
      std::string rank;
      for (const bool later : {std::count(others.begin(), others.end(), array->GetName()) > 0,
                               array != attributes->GetScalars(),
                               array->GetNumberOfComponents() > 1 && !IsPicture(array), cells})
        rank += later ? '1' : '0';
      rank += static_cast<char>('0' + std::min(i, 64));
      rank += array->GetName();
      best = best.empty() ? rank : std::min(best, rank);
    }
  }
  return best;
}

std::string Quoted(vtkDataArray *array) { return "'" + std::string(array->GetName()) + "'"; }

} // namespace

void NameArrays(vtkDataObject *data) {
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW})
    if (vtkDataSetAttributes *attributes = data->GetAttributes(kind))
      NameArraysIn(attributes);
}

void Provide(const Team &team, const std::vector<Block> &blocks, ArrayChoice &choice) {
  const auto has = [&](const Block &block) { return LookUp(choice, block.Data).Array != nullptr; };
  // None is ParaView's own word for no array.
  if (choice.Name == "(none)" || choice.Name == "(automatic)" ||
      (choice.Name == "None" && !team.Any(std::any_of(blocks.begin(), blocks.end(), has))))
    choice.Name.clear();
  for (const Block &block : blocks) {
    if (!choice.IsSet() || !block.Set())
      continue;
    for (const bool cells : {choice.OnCells, !choice.OnCells})
      if (!has(block))
        AddComponent(AttributesOf(block.Data, cells), choice.Name);
    const ChosenArray found = LookUp(choice, block.Data);
    if (found.Array && found.OnCells != choice.OnCells)
      (found.OnCells ? AddConverted<vtkCellDataToPointData>
                     : AddConverted<vtkPointDataToCellData>)(block.Set(),
                                                             FindArray(choice, block.Set(), "it"));
  }
}

ArrayChoice ChooseScalars(const Team &team, const std::vector<Block> &blocks,
                          const ArrayChoice &choice, const std::vector<std::string> &others) {
  if (choice.IsSet())
    return choice;
  std::string best;
  const auto consider = [&](const std::string &next) {
    best = best.empty() || (!next.empty() && next < best) ? next : best;
  };
  for (const Block &block : blocks)
    consider(BestScalars(block.Data, others));
  for (const std::string &ofRank : team.Gather(best))
    consider(ofRank);
  return best.empty() ? ArrayChoice{} : ArrayChoice{best.substr(5), best[3] == '1'};
}

ChosenArray LookUp(const ArrayChoice &choice, vtkDataObject *data) {
  for (const bool cells : {choice.OnCells, !choice.OnCells})
    if (vtkDataSetAttributes *attributes = AttributesOf(data, cells))
      if (vtkDataArray *array = attributes->GetArray(choice.Name.c_str()))
        return {array, cells};
  return {};
}

ChosenArray FindArray(const ArrayChoice &choice, vtkDataSet *data, const std::string &property) {
  if (!choice.IsSet())
    throw UserError("The input has no numeric array for " + property +
                    ". Add one, for example with Calculator.");
  const ChosenArray found = LookUp(choice, data);
  if (!found.Array)
    throw UserError("The input has no numeric array named '" + choice.Name +
                    "'. Choose another for " + property + ".");
  if (found.Array->GetNumberOfTuples() !=
      (found.OnCells ? data->GetNumberOfCells() : data->GetNumberOfPoints()))
    throw UserError("The array " + Quoted(found.Array) + " does not have one value for each " +
                    (found.OnCells ? "cell" : "point") +
                    ". The data is damaged: read or make it again.");
  return found;
}

void RequireScalar(vtkDataArray *array, const std::string &property) {
  if (array->GetNumberOfComponents() != 1)
    throw UserError(property + " must have one component, and " + Quoted(array) + " has " +
                    std::to_string(array->GetNumberOfComponents()) +
                    ". Make a scalar array with Calculator.");
}

bool IsPicture(vtkDataArray *array) {
  return (array->GetDataType() == VTK_UNSIGNED_CHAR ||
          array->GetDataType() == VTK_UNSIGNED_SHORT) &&
         array->GetNumberOfComponents() <= 4;
}

} // namespace arete
