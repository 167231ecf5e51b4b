<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>bin</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <!-- Every mode is given, so that the builder's umask does not show. -->
  <files>
    <file>
      <source>${project.basedir}/../../pgas</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.basedir}/../../LICENSE</source>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${project.basedir}/THIRD-PARTY.md</source>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <!-- The manual, and all that it links to. -->
    <fileSet>
      <directory>${project.basedir}/../..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>CONTRIBUTING.md</include>
        <include>docs/**</include>
        <include>deploy/**</include>
        <include>samples/src/main/java/**</include>
        <include>release/consumer/**</include>
        <include>release/spring-consumer/**</include>
      </includes>
      <excludes>
        <exclude>**/target/**</exclude>
      </excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <!-- The script knows the jars by names without a version. -->
      <outputFileNameMapping>${artifact.artifactId}.jar</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </dependencySet>
  </dependencySets>
</assembly>
