<RepresentationType subproxy="ElasticSolidRepresentation" text="Elastic Solid" subtype="Surface"/>
<SubProxy>
  <Proxy name="ElasticSolidRepresentation" proxygroup="representations"
    proxyname="AreteSolidRepresentation"/>
  <ShareProperties subproxy="SurfaceRepresentation">
    <Exception name="Input"/>
    <Exception name="Visibility"/>
    <Exception name="Representation"/>
  </ShareProperties>
</SubProxy>
