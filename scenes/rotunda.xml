<!-- Glass, gold and silver in a ring of instanced columns, in the METU course format. -->
<Scene>
  <MaxRecursionDepth>8</MaxRecursionDepth>

  <Cameras>
    <Camera id="1" type="lookAt">
      <Position>0.9 2.7 9</Position>
      <GazePoint>0 1.15 0</GazePoint>
      <Up>0 1 0</Up>
      <FovY>32</FovY>
      <NearDistance>1</NearDistance>
      <ImageResolution>1280 720</ImageResolution>
      <NumSamples>16</NumSamples>
      <ImageName>rotunda.png</ImageName>
    </Camera>
  </Cameras>

  <Lights>
    <AmbientLight>70 70 70</AmbientLight>
    <AreaLight id="1">
      <Position>-3 7 4</Position>
      <Normal>3 -7 -4</Normal>
      <Size>1.5</Size>
      <Radiance>8200 7000 5400</Radiance>
    </AreaLight>
    <PointLight id="1">
      <Position>5 5 5</Position>
      <Intensity>2200 3000 4800</Intensity>
    </PointLight>
  </Lights>

  <Materials>
    <!-- Polished floor -->
    <Material id="1" type="mirror">
      <AmbientReflectance>0.1 0.12 0.17</AmbientReflectance>
      <MirrorReflectance>0.25 0.25 0.28</MirrorReflectance>
    </Material>
    <!-- Stone -->
    <Material id="2">
      <AmbientReflectance>0.35 0.36 0.45</AmbientReflectance>
      <DiffuseReflectance>0.85 0.78 0.68</DiffuseReflectance>
    </Material>
    <!-- Glass -->
    <Material id="3" type="dielectric">
      <SpecularReflectance>1 1 1</SpecularReflectance>
      <PhongExponent>600</PhongExponent>
      <RefractionIndex>1.5</RefractionIndex>
      <AbsorptionCoefficient>0.06 0.02 0.02</AbsorptionCoefficient>
    </Material>
    <!-- Gold -->
    <Material id="4" type="conductor">
      <AmbientReflectance>0.2 0.12 0</AmbientReflectance>
      <DiffuseReflectance>0.12 0.08 0.01</DiffuseReflectance>
      <SpecularReflectance>1 0.85 0.5</SpecularReflectance>
      <PhongExponent>150</PhongExponent>
      <MirrorReflectance>1 0.78 0.36</MirrorReflectance>
      <RefractionIndex>0.37</RefractionIndex>
      <AbsorptionIndex>2.82</AbsorptionIndex>
    </Material>
    <!-- Red lacquer -->
    <Material id="5" type="mirror">
      <AmbientReflectance>0.3 0.04 0.05</AmbientReflectance>
      <DiffuseReflectance>0.5 0.05 0.05</DiffuseReflectance>
      <MirrorReflectance>0.15 0.12 0.12</MirrorReflectance>
    </Material>
    <!-- Emerald -->
    <Material id="6" type="dielectric">
      <AmbientReflectance>0 0.3 0.15</AmbientReflectance>
      <SpecularReflectance>1 1 1</SpecularReflectance>
      <PhongExponent>80</PhongExponent>
      <RefractionIndex>1.6</RefractionIndex>
      <AbsorptionCoefficient>1.6 0.1 0.7</AbsorptionCoefficient>
    </Material>
    <!-- Sapphire -->
    <Material id="7" type="dielectric">
      <AmbientReflectance>0 0.15 0.5</AmbientReflectance>
      <SpecularReflectance>1 1 1</SpecularReflectance>
      <PhongExponent>80</PhongExponent>
      <RefractionIndex>1.77</RefractionIndex>
      <AbsorptionCoefficient>1.6 0.7 0.05</AbsorptionCoefficient>
    </Material>
    <!-- Silver -->
    <Material id="8" type="mirror">
      <SpecularReflectance>1 1 1</SpecularReflectance>
      <PhongExponent>400</PhongExponent>
      <MirrorReflectance>0.85 0.87 0.9</MirrorReflectance>
    </Material>
    <!-- The night sky. Mirrors do not see BackgroundColor, so it is a dome. -->
    <Material id="9">
      <AmbientReflectance>0.6 0.85 1.5</AmbientReflectance>
    </Material>
  </Materials>

  <Textures>
    <TextureMap id="1" type="checkerboard">
      <DecalMode>replace_kd</DecalMode>
      <BlackColor>0.08 0.09 0.12</BlackColor>
      <WhiteColor>0.7 0.68 0.64</WhiteColor>
      <Scale>1</Scale>
      <Offset>100.5</Offset>
    </TextureMap>
  </Textures>

  <Transformations>
    <Scaling id="1">3.1 0.15 3.1</Scaling>
    <Scaling id="2">2.8 0.15 2.8</Scaling>
    <Scaling id="3">0.42 0.2 0.42</Scaling>
    <Scaling id="4">0.42 0.42 0.42</Scaling>
    <Rotation id="1">-108 0 1 0</Rotation>
    <Rotation id="2">24 0 1 0</Rotation>
    <Rotation id="3">40.4 0 0 1</Rotation>
    <Rotation id="4">125 0 1 0</Rotation>
    <Translation id="1">0 0.15 0</Translation>
    <Translation id="2">0 0 -5</Translation>
    <Translation id="3">0 4 0</Translation>
    <Translation id="4">-0.7 0.32 1.9</Translation>
    <Translation id="5">1.1 0.32 1.7</Translation>
    <Translation id="6">0 1.3 0</Translation>
    <Translation id="7">-1.85 1 0.2</Translation>
    <Translation id="8">1.8 1 -0.4</Translation>
  </Transformations>

  <VertexData>
    0 0 0   0 0 0   1 0 0   0.9914 0 -0.1305
    0.9659 0 -0.2588   0.9239 0 -0.3827   0.866 0 -0.5   0.7934 0 -0.6088
    0.7071 0 -0.7071   0.6088 0 -0.7934   0.5 0 -0.866   0.3827 0 -0.9239
    0.2588 0 -0.9659   0.1305 0 -0.9914   0 0 -1   -0.1305 0 -0.9914
    -0.2588 0 -0.9659   -0.3827 0 -0.9239   -0.5 0 -0.866   -0.6088 0 -0.7934
    -0.7071 0 -0.7071   -0.7934 0 -0.6088   -0.866 0 -0.5   -0.9239 0 -0.3827
    -0.9659 0 -0.2588   -0.9914 0 -0.1305   -1 0 0   -0.9914 0 0.1305
    -0.9659 0 0.2588   -0.9239 0 0.3827   -0.866 0 0.5   -0.7934 0 0.6088
    -0.7071 0 0.7071   -0.6088 0 0.7934   -0.5 0 0.866   -0.3827 0 0.9239
    -0.2588 0 0.9659   -0.1305 0 0.9914   0 0 1   0.1305 0 0.9914
    0.2588 0 0.9659   0.3827 0 0.9239   0.5 0 0.866   0.6088 0 0.7934
    0.7071 0 0.7071   0.7934 0 0.6088   0.866 0 0.5   0.9239 0 0.3827
    0.9659 0 0.2588   0.9914 0 0.1305   1 1 0   0.9914 1 -0.1305
    0.9659 1 -0.2588   0.9239 1 -0.3827   0.866 1 -0.5   0.7934 1 -0.6088
    0.7071 1 -0.7071   0.6088 1 -0.7934   0.5 1 -0.866   0.3827 1 -0.9239
    0.2588 1 -0.9659   0.1305 1 -0.9914   0 1 -1   -0.1305 1 -0.9914
    -0.2588 1 -0.9659   -0.3827 1 -0.9239   -0.5 1 -0.866   -0.6088 1 -0.7934
    -0.7071 1 -0.7071   -0.7934 1 -0.6088   -0.866 1 -0.5   -0.9239 1 -0.3827
    -0.9659 1 -0.2588   -0.9914 1 -0.1305   -1 1 0   -0.9914 1 0.1305
    -0.9659 1 0.2588   -0.9239 1 0.3827   -0.866 1 0.5   -0.7934 1 0.6088
    -0.7071 1 0.7071   -0.6088 1 0.7934   -0.5 1 0.866   -0.3827 1 0.9239
    -0.2588 1 0.9659   -0.1305 1 0.9914   0 1 1   0.1305 1 0.9914
    0.2588 1 0.9659   0.3827 1 0.9239   0.5 1 0.866   0.6088 1 0.7934
    0.7071 1 0.7071   0.7934 1 0.6088   0.866 1 0.5   0.9239 1 0.3827
    0.9659 1 0.2588   0.9914 1 0.1305   0 1 0   0.3 0 0
    0.2703 0 -0.1302   0.187 0 -0.2345   0.0668 0 -0.2925   -0.0668 0 -0.2925
    -0.187 0 -0.2345   -0.2703 0 -0.1302   -0.3 0 0   -0.2703 0 0.1302
    -0.187 0 0.2345   -0.0668 0 0.2925   0.0668 0 0.2925   0.187 0 0.2345
    0.2703 0 0.1302   0.24 4 0   0.2162 4 -0.1041   0.1496 4 -0.1876
    0.0534 4 -0.234   -0.0534 4 -0.234   -0.1496 4 -0.1876   -0.2162 4 -0.1041
    -0.24 4 0   -0.2162 4 0.1041   -0.1496 4 0.1876   -0.0534 4 0.234
    0.0534 4 0.234   0.1496 4 0.1876   0.2162 4 0.1041   0 0 0
    1 0.85 0   0.7071 0.85 -0.7071   0 0.85 -1   -0.7071 0.85 -0.7071
    -1 0.85 0   -0.7071 0.85 0.7071   0 0.85 1   0.7071 0.85 0.7071
    0.6 1.2 0   0.4243 1.2 -0.4243   0 1.2 -0.6   -0.4243 1.2 -0.4243
    -0.6 1.2 0   -0.4243 1.2 0.4243   0 1.2 0.6   0.4243 1.2 0.4243
    0 1.2 0
  </VertexData>

  <Objects>
    <!-- The dais. The same drum, scaled, is its upper step and each column's base and capital. -->
    <Mesh id="1">
      <Material>2</Material>
      <Transformations>s1</Transformations>
      <Faces>
        2 4 3   2 5 4   2 6 5   2 7 6   2 8 7   2 9 8   2 10 9   2 11 10
        2 12 11   2 13 12   2 14 13   2 15 14   2 16 15   2 17 16   2 18 17   2 19 18
        2 20 19   2 21 20   2 22 21   2 23 22   2 24 23   2 25 24   2 26 25   2 27 26
        2 28 27   2 29 28   2 30 29   2 31 30   2 32 31   2 33 32   2 34 33   2 35 34
        2 36 35   2 37 36   2 38 37   2 39 38   2 40 39   2 41 40   2 42 41   2 43 42
        2 44 43   2 45 44   2 46 45   2 47 46   2 48 47   2 49 48   2 50 49   2 3 50
        3 4 52   3 52 51   4 5 53   4 53 52   5 6 54   5 54 53   6 7 55   6 55 54
        7 8 56   7 56 55   8 9 57   8 57 56   9 10 58   9 58 57   10 11 59   10 59 58
        11 12 60   11 60 59   12 13 61   12 61 60   13 14 62   13 62 61   14 15 63   14 63 62
        15 16 64   15 64 63   16 17 65   16 65 64   17 18 66   17 66 65   18 19 67   18 67 66
        19 20 68   19 68 67   20 21 69   20 69 68   21 22 70   21 70 69   22 23 71   22 71 70
        23 24 72   23 72 71   24 25 73   24 73 72   25 26 74   25 74 73   26 27 75   26 75 74
        27 28 76   27 76 75   28 29 77   28 77 76   29 30 78   29 78 77   30 31 79   30 79 78
        31 32 80   31 80 79   32 33 81   32 81 80   33 34 82   33 82 81   34 35 83   34 83 82
        35 36 84   35 84 83   36 37 85   36 85 84   37 38 86   37 86 85   38 39 87   38 87 86
        39 40 88   39 88 87   40 41 89   40 89 88   41 42 90   41 90 89   42 43 91   42 91 90
        43 44 92   43 92 91   44 45 93   44 93 92   45 46 94   45 94 93   46 47 95   46 95 94
        47 48 96   47 96 95   48 49 97   48 97 96   49 50 98   49 98 97   50 3 51   50 51 98
        51 52 99   52 53 99   53 54 99   54 55 99   55 56 99   56 57 99   57 58 99   58 59 99
        59 60 99   60 61 99   61 62 99   62 63 99   63 64 99   64 65 99   65 66 99   66 67 99
        67 68 99   68 69 99   69 70 99   70 71 99   71 72 99   72 73 99   73 74 99   74 75 99
        75 76 99   76 77 99   77 78 99   78 79 99   79 80 99   80 81 99   81 82 99   82 83 99
        83 84 99   84 85 99   85 86 99   86 87 99   87 88 99   88 89 99   89 90 99   90 91 99
        91 92 99   92 93 99   93 94 99   94 95 99   95 96 99   96 97 99   97 98 99   98 51 99
      </Faces>
    </Mesh>
    <MeshInstance id="2" baseMeshId="1" resetTransform="true"><Material>5</Material><Transformations>s2 t1</Transformations></MeshInstance>

    <!-- One column. Each further one is the one before, turned by 24 degrees. -->
    <Mesh id="100">
      <Material>2</Material>
      <Transformations>t2 r1</Transformations>
      <Faces>
        100 101 115   100 115 114   101 102 116   101 116 115   102 103 117   102 117 116   103 104 118   103 118 117
        104 105 119   104 119 118   105 106 120   105 120 119   106 107 121   106 121 120   107 108 122   107 122 121
        108 109 123   108 123 122   109 110 124   109 124 123   110 111 125   110 125 124   111 112 126   111 126 125
        112 113 127   112 127 126   113 100 114   113 114 127
      </Faces>
    </Mesh>
    <MeshInstance id="200" baseMeshId="1" resetTransform="true"><Material>2</Material><Transformations>s3 t2 r1</Transformations></MeshInstance>
    <MeshInstance id="300" baseMeshId="1" resetTransform="true"><Material>2</Material><Transformations>s3 t3 t2 r1</Transformations></MeshInstance>
    <MeshInstance id="101" baseMeshId="100"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="201" baseMeshId="200"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="301" baseMeshId="300"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="102" baseMeshId="101"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="202" baseMeshId="201"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="302" baseMeshId="301"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="103" baseMeshId="102"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="203" baseMeshId="202"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="303" baseMeshId="302"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="104" baseMeshId="103"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="204" baseMeshId="203"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="304" baseMeshId="303"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="105" baseMeshId="104"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="205" baseMeshId="204"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="305" baseMeshId="304"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="106" baseMeshId="105"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="206" baseMeshId="205"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="306" baseMeshId="305"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="107" baseMeshId="106"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="207" baseMeshId="206"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="307" baseMeshId="306"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="108" baseMeshId="107"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="208" baseMeshId="207"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="308" baseMeshId="307"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="109" baseMeshId="108"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="209" baseMeshId="208"><Transformations>r2</Transformations></MeshInstance>
    <MeshInstance id="309" baseMeshId="308"><Transformations>r2</Transformations></MeshInstance>

    <!-- Cut stones. -->
    <Mesh id="3">
      <Material>6</Material>
      <Transformations>s4 r3 t4</Transformations>
      <Faces>
        128 130 129   128 131 130   128 132 131   128 133 132   128 134 133   128 135 134   128 136 135   128 129 136
        129 130 138   129 138 137   130 131 139   130 139 138   131 132 140   131 140 139   132 133 141   132 141 140
        133 134 142   133 142 141   134 135 143   134 143 142   135 136 144   135 144 143   136 129 137   136 137 144
        137 138 145   138 139 145   139 140 145   140 141 145   141 142 145   142 143 145   143 144 145   144 137 145
      </Faces>
    </Mesh>
    <MeshInstance id="4" baseMeshId="3" resetTransform="true"><Material>7</Material><Transformations>s4 r3 r4 t5</Transformations></MeshInstance>

    <Sphere id="1"><Material>3</Material><Center>1</Center><Radius>1</Radius><Transformations>t6</Transformations></Sphere>
    <Sphere id="2"><Material>4</Material><Center>1</Center><Radius>0.7</Radius><Transformations>t7</Transformations></Sphere>
    <Sphere id="3"><Material>8</Material><Center>1</Center><Radius>0.7</Radius><Transformations>t8</Transformations></Sphere>
    <Plane id="1"><Material>1</Material><Textures>1</Textures><Point>1</Point><Normal>0 1 0</Normal></Plane>
    <Sphere id="4"><Material>9</Material><Center>1</Center><Radius>60</Radius></Sphere>
  </Objects>
</Scene>
