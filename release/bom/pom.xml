<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.pgas</groupId>
    <artifactId>pgas-parent</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>pgas-bom</artifactId>
  <packaging>pom</packaging>
  <description>The versions of the pgas libraries, to import into a project's dependency management.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-collections</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-replication</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>aeron-transport</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-jackson</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.pgas</groupId>
        <artifactId>pgas-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <pomElements>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
