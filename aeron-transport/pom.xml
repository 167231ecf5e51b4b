<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.pgas</groupId>
    <artifactId>pgas-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>aeron-transport</artifactId>
  <description>The transport between hosts, over Aeron UDP.</description>

  <properties>
    <!-- There is no API, so the Javadoc shows the one public class: the service that the core looks for. -->
    <undocumented.sources>none</undocumented.sources>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>pgas-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.aeron</groupId>
      <artifactId>aeron-driver</artifactId>
      <version>${aeron.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.pgas</groupId>
          <artifactId>test-support</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
