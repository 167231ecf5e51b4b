<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.pgas</groupId>
    <artifactId>pgas-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>samples</artifactId>
  <description>Short programs on the public API.</description>

  <properties>
    <!-- This module is no API. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>pgas-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>pgas-collections</artifactId>
    </dependency>
    <dependency>
      <!-- The JDK's gzip reader takes a damaged later member for the end of the file. -->
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
      <version>1.28.0</version>
      <exclusions>
        <!-- Only other formats need these. -->
        <exclusion>
          <groupId>commons-codec</groupId>
          <artifactId>commons-codec</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-lang3</artifactId>
        </exclusion>
      </exclusions>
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
        <dependency>
          <groupId>io.pgas</groupId>
          <artifactId>aeron-transport</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
