#include "Common/Messages.h"
#include "Common/Memory.h"
#include "Common/Views.h"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <array>
#include <string_view>

namespace arete {
namespace {

struct ArrayHead {
  int64_t Type, Components, Tuples;
};
using Roles = std::array<int, vtkDataSetAttributes::NUM_ATTRIBUTES>;

void PutText(std::string &message, std::string_view text) {
  Append(message, text.size());
  message.append(text);
}

void PutArray(std::string &message, vtkAbstractArray *array, bool withValues = true) {
  auto *numbers = vtkDataArray::SafeDownCast(array);
  const int type = !numbers                          ? VTK_STRING
                   : array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR
                                                     : array->GetDataType();
  const ArrayHead head{type, array->GetNumberOfComponents(),
                       withValues ? array->GetNumberOfTuples() : 0};
  Append(message, head);
  PutText(message, array->GetName() ? array->GetName() : "");
  for (int k = 0; k < head.Components; k++)
    PutText(message, array->GetComponentName(k) ? array->GetComponentName(k) : "");
  const vtkIdType count = head.Components * head.Tuples;
  for (vtkIdType i = 0; !numbers && i < count; i++)
    PutText(message, array->GetVariantValue(i).ToString());
  Views views;
  if (numbers && count > 0)
    message.append(static_cast<const char *>(views.Values(numbers).data),
                   count * vtkAbstractArray::GetDataTypeSize(type));
}

void PutFields(std::string &message, vtkFieldData *fields, bool withValues = true) {
  Append(message, fields->GetNumberOfArrays());
  for (int i = 0; i < fields->GetNumberOfArrays(); i++)
    PutArray(message, fields->GetAbstractArray(i), withValues);
  Roles roles{};
  roles.fill(-1);
  if (auto *attributes = vtkDataSetAttributes::SafeDownCast(fields))
    attributes->GetAttributeIndices(roles.data());
  Append(message, roles);
}

class Reader {
public:
  explicit Reader(const std::string &message) : Rest(message) {}

  vtkSmartPointer<vtkAbstractArray> Array() {
    const auto head = this->Next<ArrayHead>();
    auto array = vtk::TakeSmartPointer(vtkAbstractArray::CreateArray(static_cast<int>(head.Type)));
    if (const std::string name = this->Text(); !name.empty())
      array->SetName(name.c_str());
    array->SetNumberOfComponents(static_cast<int>(head.Components));
    for (int k = 0; k < head.Components; k++)
      if (const std::string name = this->Text(); !name.empty())
        array->SetComponentName(k, name.c_str());
    SetLength(array, head.Tuples);
    const vtkIdType count = head.Components * head.Tuples;
    for (vtkIdType i = 0; head.Type == VTK_STRING && i < count; i++)
      array->SetVariantValue(i, vtkVariant(this->Text()));
    if (head.Type != VTK_STRING && count > 0)
      this->Read(array->GetVoidPointer(0), count * array->GetDataTypeSize());
    return array;
  }

  vtkSmartPointer<vtkDataArray> Numbers() { return vtkDataArray::SafeDownCast(this->Array()); }

  void Fields(vtkFieldData *fields) {
    for (int left = this->Next<int>(); left > 0; left--)
      fields->AddArray(this->Array());
    const auto roles = this->Next<Roles>();
    auto *attributes = vtkDataSetAttributes::SafeDownCast(fields);
    for (int role = 0; attributes && role < static_cast<int>(roles.size()); role++)
      attributes->SetActiveAttribute(roles[role], role);
  }

private:
  void Read(void *target, size_t bytes) {
    this->Rest.remove_prefix(this->Rest.copy(static_cast<char *>(target), bytes));
  }
  template <typename Item> Item Next() {
    Item item{};
    this->Read(&item, sizeof item);
    return item;
  }
  std::string Text() {
    std::string text(this->Next<size_t>(), '\0');
    this->Read(text.data(), text.size());
    return text;
  }

  std::string_view Rest;
};

} // namespace

std::string Packed(vtkAbstractArray *array) {
  std::string message;
  PutArray(message, array);
  return message;
}

std::string Packed(vtkFieldData *fields, bool withValues) {
  std::string message;
  if (fields->GetNumberOfArrays() > 0)
    PutFields(message, fields, withValues);
  return message;
}

std::string Packed(vtkPolyData *surface) {
  std::string message;
  if (!surface->GetPoints())
    return message;
  PutArray(message, surface->GetPoints()->GetData());
  for (vtkCellArray *cells :
       {surface->GetVerts(), surface->GetLines(), surface->GetPolys(), surface->GetStrips()}) {
    PutArray(message, cells->GetOffsetsArray());
    PutArray(message, cells->GetConnectivityArray());
  }
  PutFields(message, surface->GetPointData());
  PutFields(message, surface->GetCellData());
  PutFields(message, surface->GetFieldData());
  return message;
}

void Unpack(const std::string &message, vtkFieldData *fields) {
  if (!message.empty())
    Reader(message).Fields(fields);
}

void Unpack(const std::string &message, vtkPolyData *surface) {
  if (message.empty())
    return;
  Reader reader(message);
  vtkNew<vtkPoints> points;
  points->SetData(reader.Numbers());
  surface->SetPoints(points);
  for (const auto set : {&vtkPolyData::SetVerts, &vtkPolyData::SetLines, &vtkPolyData::SetPolys,
                         &vtkPolyData::SetStrips}) {
    const auto offsets = reader.Numbers(), ids = reader.Numbers();
    vtkNew<vtkCellArray> cells;
    if (offsets->GetNumberOfValues() > 1)
      cells->SetData(offsets, ids);
    (surface->*set)(cells);
  }
  reader.Fields(surface->GetPointData());
  reader.Fields(surface->GetCellData());
  reader.Fields(surface->GetFieldData());
}

void ShareFields(const Team &team, vtkFieldData *fields) {
  if (!team.Several())
    return;
  const std::string first = team.FromFirst(Packed(fields));
  fields->Initialize();
  Unpack(first, fields);
}

} // namespace arete
