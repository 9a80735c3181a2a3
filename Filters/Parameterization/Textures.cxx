#include "Parameterization/Textures.h"
#include "Common/Outputs.h"
#include "Common/Run.h"
#include "Intake/Masks.h"
#include "arete/texture.h"

#include <vtkInformation.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace arete {
namespace {

bool IsTextureSize(int size) { return size >= 1 && size <= ARETE_LARGEST_TEXTURE; }

// The pixels' centres are the image's points.
void Fill(vtkImageData *texture, int size, vtkDataArray *pixels) {
  texture->SetDimensions(size, size, 1);
  texture->SetSpacing(1.0 / size, 1.0 / size, 1.0 / size);
  texture->SetOrigin(0.5 / size, 0.5 / size, 0);
  texture->GetPointData()->SetScalars(pixels);
}

} // namespace

void CheckTextureSize(int size) {
  if (!IsTextureSize(size))
    throw UserError("TextureSize is " + std::to_string(size) + ". Use 1 to " +
                    std::to_string(ARETE_LARGEST_TEXTURE) + " pixels.");
}

void AnnounceTexture(int size, vtkInformation *port) {
  if (!IsTextureSize(size))
    return;
  port->Set(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT(), 0, size - 1, 0, size - 1, 0, 0);
  port->Set(vtkDataObject::SPACING(), 1.0 / size, 1.0 / size, 1.0 / size);
  port->Set(vtkDataObject::ORIGIN(), 0.5 / size, 0.5 / size, 0);
}

void DrawChecker(int size, const arete_execution &execution, vtkImageData *texture) {
  uint8_t *pixels = nullptr;
  arete_status status;
  arete_draw_checker(size, &execution, &pixels, &status);
  Check(status);
  Fill(texture, size, Adopt(pixels, "Checker", static_cast<vtkIdType>(size) * size, 3));
}

void Bake(vtkPolyData *surface, const float *uv, ChosenArray chosen, int size,
          const arete_execution &execution, vtkImageData *texture) {
  const int components = chosen.Array->GetNumberOfComponents();
  const int type =
      chosen.Array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : chosen.Array->GetDataType();
  auto pixels = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
  Views views;
  arete_bake_input input{VisibleSurface(views, surface), uv, views.Values(chosen.Array),
                         chosen.OnCells};
  const vtkIdType before =
      chosen.OnCells ? surface->GetNumberOfVerts() + surface->GetNumberOfLines() : 0;
  input.values.data = static_cast<const char *>(input.values.data) +
                      before * components * pixels->GetDataTypeSize();
  void *memory = nullptr;
  arete_status status;
  arete_bake(&input, size, &execution, &memory, &status);
  Check(status);
  pixels->SetName(chosen.Array->GetName());
  pixels->SetNumberOfComponents(components);
  pixels->SetVoidArray(memory, static_cast<vtkIdType>(size) * size * components, 0,
                       vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  pixels->SetArrayFreeFunction(arete_free);
  Fill(texture, size, pixels);
}

} // namespace arete
